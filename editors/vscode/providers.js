'use strict';

// VS Code's language features, each as one request to the server.

const vscode = require('vscode');

const LANGUAGE = 'rosettam';

const plainPosition = ({line, character}) => ({line, character});
const plainRange = ({start, end}) => ({start: plainPosition(start), end: plainPosition(end)});
const position = ({line, character}) => new vscode.Position(line, character);
const range = ({start, end}) => new vscode.Range(position(start), position(end));
const location = (given) => new vscode.Location(vscode.Uri.parse(given.uri), range(given.range));
const textEdit = (given) => new vscode.TextEdit(range(given.range), given.newText);

function workspaceEdit({changes}) {
  const edit = new vscode.WorkspaceEdit();
  for (const [uri, edits] of Object.entries(changes)) edit.set(vscode.Uri.parse(uri), edits.map(textEdit));
  return edit;
}

// The protocol counts severities and kinds from 1, and VS Code from 0.
function diagnostic(given) {
  return Object.assign(new vscode.Diagnostic(range(given.range), given.message, given.severity - 1), {
    code: given.code,
    source: given.source,
    relatedInformation: given.relatedInformation.map(
        (related) => new vscode.DiagnosticRelatedInformation(location(related.location), related.message)),
  });
}

function completionItem({label, kind, detail, documentation, filterText, textEdit: edit}) {
  const item = new vscode.CompletionItem(label, kind - 1);
  return Object.assign(item, {detail, documentation, filterText, insertText: edit.newText, range: range(edit.range)});
}

function codeAction({title, edit, diagnostics = []}) {
  const action = new vscode.CodeAction(title, vscode.CodeActionKind.QuickFix);
  return Object.assign(action, {edit: workspaceEdit(edit), diagnostics: diagnostics.map(diagnostic)});
}

function register(server, onDidChangeInlayHints) {
  const ask = (method, document, params) =>
    server.request(`textDocument/${method}`, {textDocument: {uri: document.uri.toString()}, ...params});
  const askAt = (method, document, at, params) => ask(method, document, {position: plainPosition(at), ...params});
  const {languages} = vscode;
  return [
    languages.registerHoverProvider(LANGUAGE, {
      async provideHover(document, at) {
        const hover = await askAt('hover', document, at);
        return hover && new vscode.Hover(new vscode.MarkdownString(hover.contents.value), range(hover.range));
      },
    }),
    languages.registerInlayHintsProvider(LANGUAGE, {
      onDidChangeInlayHints,
      async provideInlayHints(document, within) {
        const hints = await ask('inlayHint', document, {range: plainRange(within)});
        return hints.map((hint) => new vscode.InlayHint(position(hint.position), hint.label, hint.kind));
      },
    }),
    languages.registerCodeActionsProvider(LANGUAGE, {
      provideCodeActions: async (document, selection) =>
        (await ask('codeAction', document, {range: plainRange(selection), context: {diagnostics: []}})).map(codeAction),
    }, {providedCodeActionKinds: [vscode.CodeActionKind.QuickFix]}),
    languages.registerDefinitionProvider(LANGUAGE, {
      provideDefinition: async (document, at) => (await askAt('definition', document, at))?.map(location),
    }),
    languages.registerReferenceProvider(LANGUAGE, {
      provideReferences: async (document, at, {includeDeclaration}) =>
        (await askAt('references', document, at, {context: {includeDeclaration}})).map(location),
    }),
    languages.registerRenameProvider(LANGUAGE, {
      async prepareRename(document, at) {
        const name = await askAt('prepareRename', document, at);
        return {range: range(name.range), placeholder: name.placeholder};
      },
      provideRenameEdits: async (document, at, newName) => workspaceEdit(await askAt('rename', document, at, {newName})),
    }),
    languages.registerCompletionItemProvider(LANGUAGE, {
      async provideCompletionItems(document, at) {
        const {items, isIncomplete} = await askAt('completion', document, at);
        return new vscode.CompletionList(items.map(completionItem), isIncomplete);
      },
    }, '\\', '['),
    languages.registerDocumentFormattingEditProvider(LANGUAGE, {
      provideDocumentFormattingEdits: async (document, {tabSize, insertSpaces}) =>
        (await ask('formatting', document, {options: {tabSize, insertSpaces}})).map(textEdit),
    }),
  ];
}

module.exports = {LANGUAGE, diagnostic, register};
