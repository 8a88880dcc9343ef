// Starts `hostlint server` for Python files and notebooks. Everything else is the server's work.
const path = require("node:path");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;
let restarts = Promise.resolve();

async function start(outputChannel) {
  const settings = vscode.workspace.getConfiguration("hostlint");
  const cwd = vscode.workspace.workspaceFolders?.[0].uri.fsPath;
  const program = settings.get("path") || "hostlint";
  const command = path.basename(program) === program ? program : path.resolve(cwd ?? "", program);
  const server = { command, args: ["server", ...settings.get("args")], options: { cwd } };
  const documentSelector = ["file", "untitled", "vscode-notebook-cell"].map((scheme) => ({ scheme, language: "python" }));
  client = new LanguageClient("hostlint", "hostlint", server, { documentSelector, outputChannel });
  try {
    await client.start();
  } catch {
    vscode.window.showErrorMessage(
      `Cannot start "${command} server". Install hostlint, or check the settings hostlint.path and hostlint.args.`,
    );
  }
}

async function deactivate() {
  if (client?.isRunning()) await client.stop();
}

function activate(context) {
  const output = vscode.window.createOutputChannel("hostlint");
  const startAgain = () => start(output);
  const restart = () => (restarts = restarts.then(deactivate).then(startAgain, startAgain));
  context.subscriptions.push(
    output,
    vscode.commands.registerCommand("hostlint.restart", restart),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("hostlint") && restart()),
  );
  return restart();
}

module.exports = { activate, deactivate };
