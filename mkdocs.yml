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
  - Train an agent:
      - Tutorial: tutorial.md
      - Environments: environments.md
      - Our learners: training.md
      - Search and imitation: search.md
  - Measure it:
      - Agents and evaluation: evaluation.md
      - Benchmark tasks: tasks.md
      - Results: results.md
  - Your game:
      - Add an AI opponent: your-game.md
      - Try other rules: playtesting.md
      - Advice on the rules: advice.md
  - Play and host:
      - Playing: playing.md
      - Hosting: hosting.md
  - Look-up:
      - The rules: rules.md
      - File formats: formats.md
      - API reference: api.md
      - Changing the code: architecture.md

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
