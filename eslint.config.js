import js from "@eslint/js";
import html from "eslint-plugin-html";
import globals from "globals";

export default [
  // `agents` and `envs` are links into `faceup`.
  { ignores: [".venv*/", "agents/", "envs/", "build/", "dist/", "runs/"] },
  js.configs.recommended,
  { rules: { "no-unused-vars": ["error", { varsIgnorePattern: "^_", argsIgnorePattern: "^_" }] } },
  { files: ["**/*.html"], plugins: { html } },
  { files: ["faceup/server/**", "**/*.html"], languageOptions: { globals: globals.browser } },
  // The opponent, in faceup/agents, gets no globals, since it needs only the language.
  { files: ["benchmarks/**", "tests/**"], languageOptions: { globals: globals.nodeBuiltin } },
];
