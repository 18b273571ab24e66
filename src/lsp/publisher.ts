// Sends a project's diagnostics to the editor.
import type { Connection, Diagnostic } from "vscode-languageserver";
import type { Obligation, Report } from "../base/findings/report.js";
import { editorDiagnostic } from "./convert.js";
import type { Project } from "./project.js";
import { verdictDiagnostics } from "./verdicts.js";

/** Keeps what the editor shows of one project up to date: its errors as they are now, and the verdicts of the last save. */
export class Publisher {
  obligations: Obligation[] = [];
  /** Counts edits, so that a verdict on an older text can be told from a fresh one. */
  edits = 0;
  private readonly project: Project;
  private readonly connection: Connection;
  private verdicts = new Map<string, Diagnostic[]>();
  private shown = new Map<string, string>();

  constructor(project: Project, connection: Connection) {
    this.project = project;
    this.connection = connection;
  }

  /** An edit moves the lines that verdicts point at, and may change any of them. */
  edited(): void {
    this.edits++;
    this.obligations = [];
    this.verdicts = new Map();
  }

  judged(report: Report): void {
    this.obligations = report.obligations;
    this.verdicts = verdictDiagnostics(this.project, report);
    this.publish();
  }

  /** Sends the lists that changed, and always that of the `current` document. */
  publish(current?: { uri: string; version: number }): void {
    const { project } = this;
    const lists = new Map([...this.verdicts].map(([file, list]) => [project.uriOf(file), [...list]]));
    for (const diagnostic of project.analysis().diagnostics()) {
      if (!diagnostic.location) continue;
      const uri = project.uriOf(diagnostic.location.file);
      lists.set(uri, [...(lists.get(uri) ?? []), editorDiagnostic(diagnostic, diagnostic.location)]);
    }
    const shown = new Map([...lists].map(([uri, list]) => [uri, JSON.stringify(list)]));
    for (const uri of new Set([...(current ? [current.uri] : []), ...shown.keys(), ...this.shown.keys()])) {
      const version = uri === current?.uri ? current.version : undefined;
      if (version !== undefined || shown.get(uri) !== this.shown.get(uri))
        void this.connection.sendDiagnostics({ uri, version, diagnostics: lists.get(uri) ?? [] });
    }
    this.shown = shown;
  }
}
