import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/*", "!kgpop/", "!kgpop/server/", "!kgpop/server/page/", "!kgpop/server/page/*.js"] },
  js.configs.recommended,
  {
    languageOptions: { globals: { ...globals.browser, ace: "readonly" } },
    rules: { eqeqeq: "error", "prefer-const": "error", "no-shadow": "error" },
  },
];
