// The language server. It tracks the open documents, and passes each request to the file that implements it.
import {
  type ClientCapabilities,
  CodeActionKind,
  CodeLensRefreshRequest,
  type Connection,
  createConnection,
  DidChangeWatchedFilesNotification,
  type ServerCapabilities,
  type TextDocumentPositionParams,
  TextDocumentSyncKind,
  TextDocuments,
} from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import { version } from "../base/platform/install.js";
import { complete } from "./completion.js";
import { formatting, quickFixes } from "./edits.js";
import { hover } from "./hover.js";
import { BackgroundJudge } from "./judge.js";
import { definition, outline, references } from "./navigation.js";
import type { Cursor, Project } from "./project.js";
import { Publisher } from "./publisher.js";
import { prepareRename, rename } from "./rename.js";
import { verdictLenses } from "./verdicts.js";
import { type DocumentPlace, nativePath, Workspace } from "./workspace.js";

const CAPABILITIES: ServerCapabilities = {
  textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
  completionProvider: { triggerCharacters: [".", '"'] },
  hoverProvider: true,
  definitionProvider: true,
  referencesProvider: true,
  renameProvider: { prepareProvider: true },
  documentSymbolProvider: true,
  documentFormattingProvider: true,
  codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix] },
  codeLensProvider: {},
};

/** Serves one editor over standard input and output, until it leaves. */
export function serve(): void {
  new Server(createConnection(process.stdin, process.stdout)).listen();
}

class Server {
  private readonly connection: Connection;
  private readonly documents = new TextDocuments(TextDocument);
  private readonly workspace = new Workspace();
  private readonly judge = new BackgroundJudge();
  private readonly publishers = new WeakMap<Project, Publisher>();
  private client: ClientCapabilities = {};

  constructor(connection: Connection) {
    this.connection = connection;
  }

  listen(): void {
    const { connection } = this;
    connection.onInitialize(({ capabilities }) => {
      this.client = capabilities ?? {};
      return { capabilities: CAPABILITIES, serverInfo: { name: "proviso", version } };
    });
    connection.onInitialized(() => {
      if (!this.client.workspace?.didChangeWatchedFiles?.dynamicRegistration) return;
      const watchers = [{ globPattern: "**/*.{proviso,md}" }];
      connection.client.register(DidChangeWatchedFilesNotification.type, { watchers }).catch(() => {});
    });
    this.followDocuments();
    this.answerRequests();
    this.documents.listen(connection);
    connection.listen();
  }

  private followDocuments(): void {
    const { documents, workspace, connection } = this;
    documents.onDidChangeContent(({ document }) => {
      if (document.languageId !== "proviso" && !document.uri.endsWith(".proviso")) return;
      const isEdit = workspace.placeOf(document.uri) !== undefined;
      const publisher = this.publisherOf(workspace.write(document.uri, document.getText()).project);
      if (isEdit) publisher.edited();
      publisher.publish(document);
    });
    documents.onDidClose(({ document: { uri } }) => {
      const { project } = workspace.placeOf(uri) ?? {};
      workspace.close(uri);
      if (project && workspace.all().includes(project)) this.publisherOf(project).publish();
      else if (project) void connection.sendDiagnostics({ uri, diagnostics: [] });
    });
    documents.onDidSave(({ document }) => this.saved(document.uri));
    connection.onDidChangeWatchedFiles(() => {
      workspace.reread();
      for (const project of workspace.all()) this.publisherOf(project).publish();
    });
  }

  private answerRequests(): void {
    const { connection } = this;
    const inDocument = <T>(
      { textDocument }: { textDocument: { uri: string } },
      answer: (place: DocumentPlace) => T,
    ): T | undefined => {
      const place = this.workspace.placeOf(textDocument.uri);
      return place && answer(place);
    };
    const atCursor = <T>(params: TextDocumentPositionParams, answer: (cursor: Cursor) => T): T | undefined => {
      const offset = this.documents.get(params.textDocument.uri)?.offsetAt(params.position) ?? 0;
      return inDocument(params, (place) => answer({ ...place, offset }));
    };
    connection.onCompletion((params) => atCursor(params, complete));
    connection.onHover((params) =>
      atCursor(params, (cursor) => hover(cursor, this.publisherOf(cursor.project).obligations)),
    );
    connection.onDefinition((params) => atCursor(params, definition));
    connection.onReferences((params) =>
      atCursor(params, (cursor) => references(cursor, params.context.includeDeclaration)),
    );
    connection.onPrepareRename((params) => atCursor(params, prepareRename));
    connection.onRenameRequest((params) => atCursor(params, (cursor) => rename(cursor, params.newName)));
    connection.onDocumentSymbol((params) => inDocument(params, ({ project, file }) => outline(project, file)));
    connection.onDocumentFormatting((params) => inDocument(params, formatting));
    connection.onCodeAction((params) => inDocument(params, (place) => quickFixes(place, params.range)));
    connection.onCodeLens((params) =>
      inDocument(params, ({ project, file }) => verdictLenses(project, file, this.publisherOf(project).obligations)),
    );
  }

  /** An editor may also send the saves of code, which are judged by the spec above them. */
  private saved(uri: string): void {
    const { workspace, connection } = this;
    const native = nativePath(uri);
    workspace.reread();
    const project =
      workspace.placeOf(uri)?.project ?? (native === undefined ? undefined : workspace.projectAbove(native));
    if (!project || project.reader.isAlone) return;
    const publisher = this.publisherOf(project);
    const { edits } = publisher;
    publisher.publish();
    this.judge.request(project.reader.root, (report) => {
      if (report instanceof Error) return connection.console.error(`the gate failed: ${report.message}`);
      for (const { location, message } of report.diagnostics) if (!location) connection.console.warn(message);
      if (publisher.edits !== edits) return;
      publisher.judged(report);
      if (this.client.workspace?.codeLens?.refreshSupport)
        connection.sendRequest(CodeLensRefreshRequest.type).catch(() => {});
    });
  }

  private publisherOf(project: Project): Publisher {
    const publisher = this.publishers.get(project) ?? new Publisher(project, this.connection);
    this.publishers.set(project, publisher);
    return publisher;
  }
}
