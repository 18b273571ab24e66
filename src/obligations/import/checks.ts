// Lists the checks that the components impose on one file's imports, and says whether each holds.
//
// A check is one clause applied to one import, with the facts that decide it. If `web` has `uses api` and a file of
// `web` imports `db/client.ts`, there is a `uses` check whose `owner` is `db`, and it fails.

import { globMatcher } from "../../base/text/glob.js";
import type { FileImports, Import } from "../../code/imports/graph.js";
import { canonicalPackage } from "../../code/resolve/manifest.js";
import { isSourceFile } from "../../code/resolve/paths.js";
import type { Target } from "../../code/resolve/resolver.js";
import type { Component } from "../../dsl/spec.js";
import { memberOf, type Owners } from "./owners.js";
import type { Reach } from "./reach.js";

interface OfImport {
  /** The component whose clause it is. */
  component: Component;
  site: Import;
  /** A path, or a package's specifier. */
  target: string;
}

export type Check =
  | { clause: "files"; component: Component; owners: Component[] }
  | (OfImport &
      (
        | { clause: "owned"; owners: Component[] }
        | { clause: "uses"; owner: Component; typeOnly: boolean }
        | { clause: "exposes"; exposed: boolean }
        | { clause: "packages" }
        | { clause: "never reaches"; forbidden: string; reached: boolean }
        | { clause: "acyclic"; leadsBack: boolean }
      ));

export function holds(check: Check): boolean {
  switch (check.clause) {
    case "files":
      return check.owners.length <= 1;
    case "owned":
      return check.owners.length > 0;
    case "uses":
      return (
        check.component.uses.includes(check.owner.name) ||
        (check.typeOnly && check.component.types.includes(check.owner.name))
      );
    case "exposes":
      return check.exposed;
    case "packages":
      return check.component.packages?.some((listed) => covers(listed, check.target)) ?? true;
    case "never reaches":
      return !check.reached;
    case "acyclic":
      return !check.leadsBack;
  }
}

export function isAtRunTime(check: Check): boolean {
  if (check.clause === "files") return false;
  return !(check.clause === "uses" ? check.typeOnly : check.site.typeOnly);
}

export function isPattern(listed: string): boolean {
  return /[*?{]/.test(listed);
}

/** A listed package covers its subpaths, and may be a glob: `@aws-sdk/*`, `node:*`. */
export function covers(listed: string, specifier: string): boolean {
  const name = nameAsListed(listed, specifier);
  if (isPattern(listed)) return globMatcher([listed, `${listed}/**`])(name);
  return `${name}/`.startsWith(`${canonicalPackage(listed)}/`);
}

/** A package from JSR may be listed with `jsr:` or without. */
export function nameAsListed(listed: string, specifier: string): string {
  return listed.startsWith("jsr:") ? specifier : specifier.replace(/^jsr:/, "");
}

/** `reach` is needed if the file's component has `never reaches` or `acyclic`. */
export function checksOf({ file, imports }: FileImports, owners: Owners, reach: Reach | undefined): Check[] {
  const own = owners(file);
  const checks: Check[] = own[0] ? [{ clause: "files", component: own[0], owners: own }] : [];

  const addFileChecks = (site: Import, { kind, name: target }: Target): void => {
    const targetOwners = owners(target);
    const otherOwners = targetOwners.filter(
      (owner) => !own.includes(owner) || memberOf(owner, file) !== memberOf(owner, target),
    );
    // The declarations beside a file that runs give only its types.
    const givesOnlyTypes = kind === "declaration" && site.targets.some((other) => other.kind !== "declaration");
    for (const component of otherOwners) {
      if (component.exposes === undefined || givesOnlyTypes) continue;
      checks.push({ clause: "exposes", component, site, target, exposed: globMatcher(component.exposes)(target) });
    }
    for (const component of own) {
      if (target.startsWith("../") && site.workspace !== undefined)
        addPackageCheck(component, site, workspaceSpecifier(site));
      else if (kind !== "untracked" && !givesOnlyTypes && canImport(target))
        checks.push({ clause: "owned", component, site, target, owners: targetOwners });
      for (const owner of otherOwners)
        checks.push({ clause: "uses", component, site, target, owner, typeOnly: site.typeOnly || givesOnlyTypes });
      if (!reach || site.typeOnly || kind === "declaration") continue;
      // A chain is blamed on the import by which it leaves the component.
      const leaves = !targetOwners.includes(component) || otherOwners.includes(component);
      for (const forbidden of leaves ? component.neverReaches : [])
        checks.push({
          clause: "never reaches",
          component,
          site,
          target,
          forbidden,
          reached: reach.reaches(target, forbidden),
        });
      if (component.acyclic)
        checks.push({
          clause: "acyclic",
          component,
          site,
          target,
          leadsBack: reach.groupOf(file) === reach.groupOf(target),
        });
    }
  };
  const addPackageCheck = (component: Component, site: Import, target: string): void => {
    if (component.packages) checks.push({ clause: "packages", component, site, target });
  };

  for (const site of imports) {
    for (const target of site.targets) {
      if (target.kind !== "package") addFileChecks(site, target);
      else for (const component of own) addPackageCheck(component, site, target.name);
    }
  }
  return checks;
}

/** Source files, and the formats that compile to modules. */
export function canImport(file: string): boolean {
  return isSourceFile(file) || /\.coffee$/.test(file);
}

/** A workspace package beyond the project root counts as an outside package. */
function workspaceSpecifier({ specifier, workspace = "" }: Import): string {
  return specifier.startsWith(workspace) ? specifier : workspace;
}
