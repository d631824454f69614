// Paths are from the top of the repository, where `npm run lint` runs this.

import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error", "no-shadow": "error" } },
  {
    files: ["src/site/assets/*.js"],
    languageOptions: { sourceType: "script", globals: globals.browser },
    rules: {
      // What the scripts show comes from untrusted documents, so it never passes as markup.
      "no-restricted-properties": [
        "error",
        { property: "innerHTML" },
        { property: "outerHTML" },
        { property: "insertAdjacentHTML" },
      ],
    },
  },
  {
    files: ["tests/browser/*.js"],
    languageOptions: { globals: { ...globals.node, document: "readonly", window: "readonly" } },
  },
];
