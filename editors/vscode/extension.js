'use strict';

const vscode = require('vscode');
const {Connection} = require('./connection');
const {isM} = require('./detect');
const {LANGUAGE, diagnostic, register} = require('./providers');

const {languages, window, workspace} = vscode;

// Starts `mc --lsp`, and keeps it told of the open documents until the result is disposed of.
function startServer() {
  const settings = workspace.getConfiguration(LANGUAGE);
  const folders = (workspace.workspaceFolders ?? []).filter(({uri}) => uri.scheme === 'file');
  const problems = languages.createDiagnosticCollection(LANGUAGE);
  const hintsChanged = new vscode.EventEmitter();
  const handlers = {
    'textDocument/publishDiagnostics': ({uri, diagnostics}) =>
      problems.set(vscode.Uri.parse(uri), diagnostics.map(diagnostic)),
    'workspace/inlayHint/refresh': () => hintsChanged.fire(),
  };
  const command = [settings.get('mc'), '--lsp', ...settings.get('arguments')];
  const server = new Connection(command, folders[0]?.uri.fsPath, handlers, (reason) => {
    session.dispose();
    window.showErrorMessage(`\`${command.join(' ')}\` stopped: ${reason}. The setting rosettam.mc names the compiler.`);
  });
  // The server takes messages in order, so nothing need wait for this answer. `onEnd` reports a failure.
  server.request('initialize', {
    processId: process.pid,
    rootUri: null,
    workspaceFolders: folders.map(({uri, name}) => ({uri: uri.toString(), name})),
    capabilities: {workspace: {inlayHint: {refreshSupport: true}}},
  }).catch(() => {});
  server.notify('initialized', {});

  // Another scheme is a view of a file, such as its last commit.
  const tell = (method, document, more = () => ({})) => {
    if (document.languageId !== LANGUAGE || !['file', 'untitled'].includes(document.uri.scheme)) return;
    const textDocument = {uri: document.uri.toString(), version: document.version};
    server.notify(`textDocument/${method}`, {textDocument, ...more(textDocument)});
  };
  const open = (document) => tell('didOpen', document, (known) =>
    ({textDocument: {...known, languageId: LANGUAGE, text: document.getText()}}));
  workspace.textDocuments.forEach(open);
  const session = vscode.Disposable.from(
      workspace.onDidOpenTextDocument(open),
      workspace.onDidChangeTextDocument(({document}) =>
        tell('didChange', document, () => ({contentChanges: [{text: document.getText()}]}))),
      workspace.onDidSaveTextDocument((document) => tell('didSave', document)),
      workspace.onDidCloseTextDocument((document) => tell('didClose', document)),
      ...register(server, hintsChanged.event), problems, hintsChanged, {dispose: () => server.close()});
  return session;
}

exports.activate = (context) => {
  let session;
  const claimed = new Set();  // a user who then chooses another language keeps it

  const notice = (document) => {
    const key = document.uri.toString();
    if (document.languageId === LANGUAGE) {
      session ??= startServer();
    } else if (document.uri.path.endsWith('.m') && !claimed.has(key) && isM(document.getText())) {
      claimed.add(key);
      languages.setTextDocumentLanguage(document, LANGUAGE);
    }
  };
  // A change of language closes a document too, but leaves it among the open ones.
  const forget = (document) => document.isClosed && claimed.delete(document.uri.toString());
  const restart = () => {
    session?.dispose();
    session = undefined;
    workspace.textDocuments.forEach(notice);
  };

  context.subscriptions.push(
      workspace.onDidOpenTextDocument(notice),
      workspace.onDidSaveTextDocument(notice),
      workspace.onDidCloseTextDocument(forget),
      workspace.onDidChangeWorkspaceFolders(restart),
      workspace.onDidChangeConfiguration((change) => change.affectsConfiguration(LANGUAGE) && restart()),
      {dispose: () => session?.dispose()});
  restart();
};
