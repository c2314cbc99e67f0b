// Builds the library for the browser into `generated/`. Its argument is a profile of `.cargo/config.toml`.

import { execFileSync } from "node:child_process";

const profile = process.argv[2] ?? "page";
const target = "wasm32-unknown-unknown";
const folder = "../target/page";

function cargo(command: string, words: string): void {
  execFileSync("cargo", [command, "--target-dir", folder, ...words.split(" ")], { stdio: "inherit" });
}

cargo("build", `--package bouton-web --target ${target} --profile ${profile}`);
cargo(
  "run",
  `--package bouton-web-glue --features generator --profile glue -- ${folder}/${target}/${profile}/bouton_web.wasm generated`,
);

// In the order of their names, the copies of a generic function lie side by side, and compress better.
const engine = "generated/bouton_web_bg.wasm";
const passes = [...(profile === "page" ? ["-O1"] : []), "--reorder-functions-by-name", "--strip-debug"];
execFileSync(process.execPath, ["node_modules/binaryen/bin/wasm-opt", ...passes, engine, "-o", engine], {
  stdio: "inherit",
});
