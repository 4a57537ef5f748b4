'use strict';

// Runs the extension against mc and a stand-in for VS Code's API, and prints what the editor was given.
// usage: node vscode.js MC FILE...   It works on the last file.

const fs = require('fs');
const Module = require('module');
const {pathToFileURL} = require('url');

const [mc, ...paths] = process.argv.slice(2);
const providers = {};
const listeners = {};
const seen = {};
const disposable = {dispose() {}};
const fire = (event, argument) => [...listeners[event] ?? []].forEach((listener) => listener(argument));
let onProblems;

const record = (...fields) => class {
  constructor(...values) {
    fields.forEach((field, at) => (this[field] = values[at]));
  }
};
// Any method whose name matches gets the implementation that `make` gives for it.
const withMethods = (object, pattern, make) =>
  new Proxy(object, {get: (_, name) => (pattern.test(name) ? make(name) : object[name])});

const documents = paths.map((path) => ({
  uri: {scheme: 'file', path, toString: () => pathToFileURL(path).href},
  languageId: 'objective-c',
  version: 1,
  text: fs.readFileSync(path, 'utf8'),
  getText() {
    return this.text;
  },
}));
const vscode = {
  CodeAction: record('title', 'kind'),
  CodeActionKind: {QuickFix: 'quickfix'},
  CompletionItem: record('label', 'kind'),
  CompletionList: record('items', 'isIncomplete'),
  Diagnostic: record('range', 'message', 'severity'),
  DiagnosticRelatedInformation: record('location', 'message'),
  Disposable: {from: (...parts) => ({dispose: () => parts.forEach((part) => part.dispose())})},
  EventEmitter: class {
    fire() {}
    dispose() {}
  },
  Hover: record('contents', 'range'),
  InlayHint: record('position', 'label', 'kind'),
  Location: record('uri', 'range'),
  MarkdownString: record('value'),
  Position: record('line', 'character'),
  Range: record('start', 'end'),
  TextEdit: record('range', 'newText'),
  Uri: {parse: (uri) => uri.split('/').pop()},
  WorkspaceEdit: class {
    set(uri, edits) {
      this[uri] = edits.map((edit) => edit.newText);
    }
  },
  languages: withMethods({
    createDiagnosticCollection: () => ({set: (uri, problems) => onProblems(problems), dispose() {}}),
    setTextDocumentLanguage: (document, languageId) => setImmediate(() => {
      fire('onDidCloseTextDocument', document);
      fire('onDidOpenTextDocument', Object.assign(document, {languageId}));
    }),
  }, /^register/, () => (language, provider) => Object.assign(providers, provider) && disposable),
  window: {showErrorMessage: (message) => console.log(JSON.stringify({message}))},
  workspace: withMethods({
    textDocuments: documents,
    getConfiguration: () => new Map([['mc', mc], ['arguments', []]]),
  }, /^onDid/, (event) => (listener) => (listeners[event] ??= []).push(listener) && disposable),
};

async function session() {
  const load = Module._load;
  Module._load = (name, ...rest) => (name === 'vscode' ? vscode : load(name, ...rest));
  const context = {subscriptions: []};
  const nextProblems = () => new Promise((resolve) => (onProblems = resolve));
  require('../../editors/vscode/extension').activate(context);
  seen.problems = (await nextProblems()).map(({code, severity}) => [code, severity]);
  seen.languages = documents.map((document) => document.languageId);

  const document = documents.at(-1);
  const at = (part) => {
    const before = document.text.slice(0, document.text.indexOf(part)).split('\n');
    return {line: before.length - 1, character: before.at(-1).length};
  };
  const fixes = await providers.provideCodeActions(document, {start: at('+'), end: at('+')});
  seen.fixes = fixes.map((fix) => fix.edit);
  Object.assign(document, {text: document.text.replace('𝑥×M̂', '(𝑥×M̂)'), version: 2});
  fire('onDidChangeTextDocument', {document});
  seen.mended = await nextProblems();

  seen.hover = (await providers.provideHover(document, at('𝑥'))).contents.value;
  const everything = {start: at(''), end: {line: 99, character: 0}};
  seen.hints = (await providers.provideInlayHints(document, everything)).map((hint) => hint.label);
  seen.definition = (await providers.provideDefinition(document, at('𝑥')))[0].uri;
  seen.references = (await providers.provideReferences(document, at('𝑥'), {includeDeclaration: false})).length;
  seen.placeholder = (await providers.prepareRename(document, at('𝑥'))).placeholder;
  seen.renamed = await providers.provideRenameEdits(document, at('𝑥'), 'z');
  seen.refused = await providers.provideRenameEdits(document, at('𝑥'), 'y').catch((error) => error.message);
  seen.completed = (await providers.provideCompletionItems(document, at('×'))).items.map((item) => item.insertText);
  seen.formatted = (await providers.provideDocumentFormattingEdits(document, {}))[0].newText;
  context.subscriptions.forEach((each) => each.dispose());
  console.log(JSON.stringify(seen));
}

session();
