// Finds the name, SSH key and GitHub login of the person who runs `init`, to propose them as the first owner. Only
// local settings are read; GitHub is not contacted.

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { bareKey } from "../../../base/platform/ssh.js";
import type { Repository } from "../../../repo/repository.js";
import type { FirstOwner } from "./first-spec.js";

const LOGIN = /^[a-z\d][a-z\d-]*$/i;
const PRIVATE_ADDRESS = /^(?:\d+\+)?([^@]+)@users\.noreply\.github\.com$/i;

/** Returns nothing if they have neither an SSH signing key nor a GitHub login, and so no way to approve. */
export function currentUser(repo: Repository): FirstOwner | undefined {
  const setting = (...args: string[]): string | undefined => repo.git.ask(["config", ...args]) || undefined;
  const key = setting("gpg.format") === "ssh" ? signingKey(setting("--type=path", "user.signingkey")) : undefined;
  const login = setting("github.user") ?? PRIVATE_ADDRESS.exec(setting("user.email") ?? "")?.[1] ?? loginOfGh();
  const github = login !== undefined && LOGIN.test(login) ? login : undefined;
  if (key === undefined && github === undefined) return undefined;
  const words = (github ?? setting("user.name") ?? "").normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const name = words.match(/[a-z][a-z\d]*/g)?.join("-") ?? "maintainer";
  return { name, key, github };
}

/** Git takes the public key itself, or the path of either half. The private half is never opened. */
function signingKey(setting: string | undefined): string | undefined {
  if (setting === undefined) return undefined;
  const file = setting.endsWith(".pub") ? setting : `${setting}.pub`;
  return bareKey(fs.existsSync(file) ? fs.readFileSync(file, "utf8") : setting.replace(/^key::/, ""));
}

function loginOfGh(): string | undefined {
  const args = ["config", "get", "user", "--host", "github.com"];
  return spawnSync("gh", args, { encoding: "utf8", windowsHide: true }).stdout?.trim() || undefined;
}
