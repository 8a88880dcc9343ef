// Installs hostlint.vsix in a throwaway code-server on loopback, opens a faulty plugin in Chromium,
// and fails unless the finding and the host's signature show, in a notebook too.
// Needs hostlint, code-server and chromium on PATH.
// Usage: node try.js [SCREENSHOT.png]
const { execFileSync, spawn } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { chromium } = require("playwright-core");

const FILES = {
  "project/hostlint.toml": '[hosts.subagents]\napi = "runtime.SubagentRuntime"\n',
  "project/runtime.py": `class SubagentRuntime:
    def start(self, name: str, request: dict) -> str:
        return name
`,
  "project/roster.py": `def hire(ctx, name, prompt):
    ctx.subagents.start({"name": name, "prompt": prompt})
`,
  "project/trial.ipynb": JSON.stringify({
    cells: ["!echo it's", "%%time\nctx.subagents.start(a)"].map((source) => (
      { cell_type: "code", source, metadata: {}, outputs: [], execution_count: null }
    )),
    metadata: { language_info: { name: "python" } },
    nbformat: 4,
    nbformat_minor: 4,
  }),
  "data/Machine/settings.json": JSON.stringify({ "hostlint.path": onPath("hostlint") }),
  "data/User/settings.json": JSON.stringify({
    "breadcrumbs.enabled": false,
    "chat.disableAIFeatures": true,
    "editor.minimap.enabled": false,
    "extensions.autoCheckUpdates": false,
    "extensions.ignoreRecommendations": true,
    "workbench.activityBar.location": "hidden",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
  }),
};
const QUIET = ["--disable-telemetry", "--disable-update-check", "--disable-workspace-trust"];

function onPath(name) {
  const found = process.env.PATH.split(path.delimiter).map((folder) => path.join(folder, name)).find(fs.existsSync);
  if (!found) throw new Error(`${name} is not on PATH`);
  return found;
}

function addressOf(server) {
  return new Promise((resolve, reject) => {
    server.stdout.on("data", (text) => {
      const address = /listening on (http:\S+)/.exec(text);
      if (address) resolve(address[1]);
    });
    server.on("exit", () => reject(new Error("code-server stopped")));
  });
}

async function lookAtNotebook(page) {
  await page.setViewportSize({ width: 900, height: 800 });
  await page.keyboard.press("Control+B");
  await page.getByRole("treeitem", { name: "trial.ipynb" }).dblclick();
  const cell = page.locator(".cell-editor-container", { hasText: "subagents" });
  const squiggle = cell.locator(".squiggly-error");
  await squiggle.waitFor();
  await cell.locator(".view-line").last().hover({ position: { x: 130, y: 8 }, force: true });
  await page.locator(".monaco-hover:visible", { hasText: "name: str, request: dict" }).waitFor();
  await cell.locator(".view-line").last().click({ position: { x: 400, y: 8 }, force: true });
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.type(", b");
  await squiggle.waitFor({ state: "detached" });
  console.log("A notebook's finding shows in its cell, and goes when it is repaired.");
}

async function look(address, project, screenshot) {
  const browser = await chromium.launch({ executablePath: onPath("chromium"), args: ["--disable-quic"] });
  const page = await browser.newPage({ viewport: { width: 900, height: 400 } });
  try {
    page.setDefaultTimeout(60_000);
    await page.route((url) => url.hostname !== "127.0.0.1", (route) => route.abort());
    await page.goto(`${address}?folder=${project}`);
    await page.getByRole("treeitem", { name: "roster.py" }).dblclick();
    await page.locator(".squiggly-error").first().waitFor();
    await page.keyboard.press("Control+B");
    await page.locator(".view-line").getByText("start").hover({ position: { x: 155, y: 8 }, force: true });
    const hover = page.locator(".monaco-hover", { hasText: "HL201" }).filter({ hasText: "name: str, request: dict" });
    await hover.waitFor();
    console.log(await hover.innerText());
    if (screenshot) await page.screenshot({ path: screenshot });
    await lookAtNotebook(page);
  } finally {
    await browser.close();
  }
}

async function main() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "hostlint-"));
  const inside = (name) => path.join(folder, name);
  for (const [name, text] of Object.entries(FILES)) {
    fs.mkdirSync(path.dirname(inside(name)), { recursive: true });
    fs.writeFileSync(inside(name), text);
  }
  const own = ["--config", inside("config.yaml"), "--user-data-dir", inside("data"), "--extensions-dir", inside("extensions")];
  // code-server needs the Node.js that was installed beside it, and no marketplace.
  const PATH = [path.dirname(onPath("code-server")), process.env.PATH].join(path.delimiter);
  const env = { ...process.env, PATH, EXTENSIONS_GALLERY: "{}" };
  execFileSync(onPath("code-server"), [...own, "--install-extension", path.join(__dirname, "hostlint.vsix")], { env });
  const flags = [...own, ...QUIET, "--auth", "none", "--bind-addr", "127.0.0.1:0"];
  const server = spawn(onPath("code-server"), flags, { env, detached: true, stdio: ["ignore", "pipe", "inherit"] });
  process.on("SIGINT", () => process.exit(130));
  process.on("exit", () => {
    if (server.exitCode === null) process.kill(-server.pid, "SIGKILL");
    fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  });
  await look(await addressOf(server), inside("project"), process.argv[2]);
}

main().then(
  () => process.exit(0),
  (error) => {
    console.error(error);
    process.exit(1);
  },
);
