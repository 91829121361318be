# Zensical, the successor of MkDocs, builds this: `make docs`.
site_name: faceup
site_description: Opponents, rule testing and reinforcement-learning environments for two card games
site_dir: build/site

theme:
  font: false  # the site loads nothing from other sites
  icon:
    logo: material/cards
  palette:
    primary: teal
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight]

nav:
  - Home: index.md
  - Your game:
      - Publish 13, or add an opponent: your-game.md
      - Try other rules: playtesting.md
      - Advice on the rules: advice.md
  - Training agents:
      - Tutorial: tutorial.md
      - Environments: environments.md
      - Training: training.md
      - Agents and evaluation: evaluation.md
      - Benchmark tasks: tasks.md
      - Search and imitation: search.md
  - Playing and hosting:
      - Playing: playing.md
      - Hosting: hosting.md
  - Contributing:
      - Changing the code: architecture.md
  - Look-up:
      - The rules: rules.md
      - File formats: formats.md
      - Results: results.md
      - API reference: api.md

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            heading_level: 3
            show_root_heading: true
            show_source: false
            show_bases: true
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_signature_annotations: true
            docstring_section_style: list
            docstring_options:  # it can't see a pydantic model's arguments; a test checks them all
              warn_unknown_params: false
              warn_missing_types: false
