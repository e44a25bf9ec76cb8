// CloudCLI can only start Node, so this starts Sparetime's backend as launch.json says.
const { spawn } = require("node:child_process");
const { watchFile } = require("node:fs");
const { command, env } = require("./launch.json");

// The backend exits when its input closes, so it goes even if this process is killed.
const backend = spawn(command[0], command.slice(1), {
  env: { ...process.env, ...env },
  stdio: ["pipe", "inherit", "inherit"],
});
for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => backend.kill(signal));
// After `plugin install` or `uninstall` it makes way. The host starts it again at the next call.
watchFile(require.resolve("./launch.json"), { interval: 500 }, () => backend.kill());
backend.on("exit", (code) => process.exit(code ?? 1));
backend.on("error", (error) => {
  console.error(`Cannot start Sparetime: ${error.message}. Run \`sparetime plugin install\` again.`);
  process.exit(1);
});
