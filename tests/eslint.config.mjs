// Covers the whole repository; .ci/lint-scripts runs it from the top level.
import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  // Fixtures and examples are inputs, and many are faulty on purpose.
  globalIgnores(["**/target/", "**/dist/", "**/fixtures/", "docs/examples/"]),
  js.configs.recommended,
  { rules: { "max-len": ["error", { code: 120 }] } },
  {
    files: ["tests/**", "editors/**"],
    languageOptions: { globals: globals.node },
  },
  {
    files: ["editors/**/*.ts"],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
  },
  {
    // These are joined into one script, so they share a scope. tsc finds undefined names across them.
    files: ["server/src/page/*.js"],
    languageOptions: { sourceType: "script" },
    rules: { "no-undef": "off" },
  },
  {
    files: ["server/src/page/*.ts"],
    extends: [typescript.configs.recommended],
  },
  {
    // Built-ins are strict function bodies, and their free `$names` are the machine's intrinsics.
    files: ["analysis/src/**/*.js"],
    languageOptions: {
      sourceType: "script",
      parserOptions: { ecmaFeatures: { globalReturn: true, impliedStrict: true } },
      globals: { ...globals.node, ...globals.browser },
    },
    plugins: { looplens: { rules: { "declare-intrinsics": { create: declareIntrinsics } } } },
    rules: { "looplens/declare-intrinsics": "error", "no-redeclare": ["error", { builtinGlobals: false }] },
  },
);

/** Takes `$names` off the list of unresolved references, which `no-undef` reads afterwards. */
function declareIntrinsics({ sourceCode }) {
  const scope = sourceCode.scopeManager.globalScope;
  scope.through = scope.through.filter(({ identifier }) => !identifier.name.startsWith("$"));
  return {};
}
