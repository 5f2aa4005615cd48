// Stores the turn that the benchmark's session repeats. With its prompt and last reply, it has 80 items.

import { run, script, use, write } from "../../vscode/test/bed";
import { paragraph } from "../../vscode/test/latency";

write("main.go", "package main\n");
script(...Array.from({ length: 39 }, (_, i) => use("read", { path: "main.go", limit: i + 1 }, paragraph)));
void run("agentls", "run", "the long session");
