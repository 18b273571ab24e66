// The table of supported hook tools. Each is loaded on demand.
import type { HookTool, ToolName } from "./tool.js";

const TOOLS: Record<ToolName, () => Promise<{ tool: HookTool }>> = {
  lefthook: () => import("./lefthook.js"),
  "pre-commit": () => import("./pre-commit.js"),
  "simple-git-hooks": () => import("./simple-git-hooks.js"),
};

export async function toolNamed(name: ToolName): Promise<HookTool> {
  return (await TOOLS[name]()).tool;
}
