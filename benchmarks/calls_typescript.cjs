// Prints, as JSON, what the TypeScript compiler makes of each call. Reads the files' paths on standard input.
const fs = require("fs");
const path = require("path");
const ts = require(require.resolve("typescript", { paths: [process.cwd()] }));

const root = process.argv[2];
const files = JSON.parse(fs.readFileSync(0, "utf8")).map((file) => path.join(root, file));
const configuration = path.join(root, "tsconfig.json");
const own = fs.existsSync(configuration)
  ? ts.parseJsonConfigFileContent(ts.readConfigFile(configuration, ts.sys.readFile).config, ts.sys, root).options
  : {};
const defaults = { target: ts.ScriptTarget.ESNext, module: ts.ModuleKind.ESNext, jsx: ts.JsxEmit.Preserve };
const program = ts.createProgram(files, { ...defaults, moduleResolution: ts.ModuleResolutionKind.Bundler, ...own });
const checker = program.getTypeChecker();
const inTree = new Set(files.map((file) => program.getSourceFile(file)));

function place(node, position) {
  const file = node.getSourceFile();
  const line = file.getLineAndCharacterOfPosition(position).line + 1;
  return [path.relative(root, file.fileName).split(path.sep).join("/"), line];
}

function places(declarations) {
  const own = declarations.filter((node) => inTree.has(node.getSourceFile()));
  return own.map((node) => place(node, (node.name ?? node).getStart()));
}

function isDefinition(node) {
  const value = node.initializer;
  const holdsFunction = value && !ts.isParameter(node) && !ts.isBindingElement(node) && ts.isFunctionLike(value);
  return ts.isFunctionLike(node) || ts.isClassLike(node) || holdsFunction;
}

function declarationsOf(callee) {
  let symbol = checker.getSymbolAtLocation(callee);
  if (symbol && symbol.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol);
  return symbol?.declarations ?? [];
}

const calls = [];
function visit(node) {
  const isCall = ts.isCallExpression(node) || ts.isNewExpression(node);
  const callee = isCall ? node.expression : ts.isJsxOpeningLikeElement(node) ? node.tagName : null;
  if (callee) {
    const named = declarationsOf(callee);
    const typed = checker.getTypeAtLocation(callee).symbol?.declarations ?? [];
    const name = callee.getText().replace(/\s+/g, "").slice(-60);
    const definitions = places(named.filter(isDefinition));
    calls.push([place(callee, callee.getEnd()), name, definitions, places([...named, ...typed]), named.length > 0]);
  }
  ts.forEachChild(node, visit);
}
inTree.forEach(visit);
console.log(JSON.stringify(calls));
