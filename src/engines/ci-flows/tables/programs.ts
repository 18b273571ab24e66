// What the programs that a `run:` step starts do with their arguments and with the folder that they run in.

const words = (list: string): ReadonlySet<string> => new Set(list.trim().split(/\s+/));

/** They run their arguments as code. */
export const EVALUATORS: ReadonlySet<string> = words("eval iex invoke-expression ssh trap");

/** They run the argument after one of these options, or else a file, or else their standard input. */
export const INTERPRETERS: [name: RegExp, option: RegExp][] = [
  [/^(ba|z|da|k)?sh$|^su$|^source$|^\.$/, /^-[a-z]*c$/],
  [/^python[\d.]*$/, /^-c$/],
  [/^(node|tsx|ts-node)$/, /^(-e|-p|-pe|--eval|--print)$/],
  [/^(ruby|perl|php|rscript|osascript)$/, /^-[a-z]*[er]$/],
  [/^(pwsh|powershell|cmd)$/, /^(-c|-command|\/c)$/i],
];

/** Options of interpreters whose value is not the script. */
export const TAKES_A_VALUE: RegExp = /^(-[a-z]*o|-[WX]|-r|--require|--import|--loader|--env-file|--rcfile)$/;

/** They run, as code, the argument after this word. */
export const COMMAND_ARGUMENTS: ReadonlyMap<string, RegExp> = new Map([
  ["npx", /^(-c|--call)$/],
  ["git", /^(foreach|--exec)$/],
  ["deno", /^eval$/],
  ["bun", /^(-e|-p|--eval|--print)$/],
]);

/** A shell or a runtime runs what these variables hold or name. */
export const CODE_VARIABLES: ReadonlySet<string> = words(
  "BASH_ENV NODE_OPTIONS PERL5OPT RUBYOPT LD_PRELOAD GIT_SSH_COMMAND",
);

/** Their first argument is a program that can start others. */
export const SCRIPTED_FILTERS: ReadonlySet<string> = words("awk gawk sed");

/** Their first argument is a program that can print every variable, and so every secret. */
export const QUERY_FILTERS: ReadonlySet<string> = words("jq gojq yq");

/** Shells and git run what these files hold, without being asked to. */
export const STARTUP_FILE: RegExp =
  /(^|\/)\.(bashrc|bash_profile|profile|zshrc|zshenv|gitconfig|git\/(config|hooks\/.+))$/;

/** Settings of git whose value is a command, or a folder of them. */
export const GIT_COMMAND_SETTING: RegExp =
  /^(alias\.|core\.(sshcommand|hookspath|editor|pager|fsmonitor)|credential\.\S*helper|(filter|diff|merge)\.\S+\.)/i;

/** They start the command that follows their own options. */
export const WRAPPERS: ReadonlySet<string> = words(
  "sudo env time timeout nice nohup exec command xargs xvfb-run retry",
);

/** They run code or configuration that they find in the current folder. */
export const BUILD_TOOLS: ReadonlySet<string> = words(`
  npm npx pnpm pnpx yarn bun bunx deno turbo nx lerna eslint prettier jest vitest webpack vite gulp grunt
  pip pip3 pipenv poetry uv pdm hatch tox nox pytest mypy pylint mkdocs sphinx-build pre-commit
  make cmake ninja meson just task bazel bazelisk nix nix-build nix-shell mise docker-compose terraform tofu
  cargo go mvn gradle sbt ant dotnet msbuild swift xcodebuild pod fastlane flutter dart mix composer bundle rake jekyll
`);

/** They fetch the packages that they are given, and run their scripts. It is matched against a command without its options. */
export const INSTALLERS: RegExp = new RegExp(
  `^(${[
    "(npm|pnpm|yarn( global)?|bun|deno) (i|install|add)",
    "((python[\\d.]*|uv) )?pip[\\d.]* (install|download|wheel)",
    "(pipx|pipenv|poetry|pdm|uv( tool)?|cargo|go|gem|bundle|composer( global)?) (install|add|inject|get|require)",
    "(docker|podman)( buildx| image)? (build|bake)|nix (build|develop|shell|profile install)|gh extension install",
  ].join("|")})(?= |$)`,
);

/** They fetch the package that they are given first, and start it. */
export const LAUNCHERS: RegExp =
  /^(npx|pnpx|bunx|uvx|(npm|pnpm|yarn|bun) (exec|dlx|x|create)|(pipx|uv( tool)?|deno|go|nix) run)(?= |$)/;

/** Their options whose value is a further package, and those whose value is none. */
export const NAMES_A_PACKAGE: RegExp = /^(-p|--(package|from|with|spec|git|rev|branch))$/;
export const NAMES_NO_PACKAGE: RegExp =
  /^(-[tod]|--(tag|build-arg|label|annotation|cache\S*|target|prefix|root|dest|output|set|secret|\w+-?file|cwd|dir))$/;

/** One of these from a fork is enough for a build tool to run its code. */
export const MANIFESTS: ReadonlySet<string> = words("package.json Makefile setup.py pyproject.toml Gemfile Dockerfile");

/**
 * Uses of a build tool that run nothing from the folder. Yarn, pnpm, Cargo and some others let the folder's settings choose
 * the program that answers, even to `--version`. And to Make and its like, `help` and `version` are targets.
 */
export const INERT_BUILD_COMMANDS: RegExp[] = [
  /^(?!(yarn|pnpm|pnpx|cargo|mvn|sbt|bazel|bazelisk|mise|bundle) )\S+ --version$/,
  /^(npm|npx|bun|deno|make|gradle|terraform|tofu|docker-compose) -v$/,
  /^(npm|go|pip3?|uv|terraform|tofu|docker-compose) (version|help)$|^go env$/,
  /^npm config /,
  /^npm (i|install)(?!.* \.)( .*)? (-g|--global)\b/,
  /^pip3? install( (-U|--upgrade|-q|--quiet|--user|["']?[a-z][\w[\],=<>~.-]*["']?))+$/i,
];

/** They treat files as data. Any program in no table is a doubt when it runs among a fork's files. */
export const INERT_PROGRAMS: ReadonlySet<string> = words(`
  : [ [[ (( test true false echo printf exit return break continue set unset shift export local declare readonly read
  mapfile readarray shopt trap wait sleep cd pushd popd pwd type which date seq expr let printenv id whoami uname
  cat head tail tee cut tr sort uniq wc grep egrep fgrep rg sed awk gawk jq yq diff cmp comm paste rev tac fold column
  ls find tree stat file du df basename dirname realpath readlink mkdir mktemp rm rmdir cp mv ln patch touch chmod chown rsync
  tar zip unzip gzip gunzip base64 md5sum sha1sum sha256sum shasum openssl uuidgen envsubst bc dd od xxd
  git gh curl wget apt apt-get dpkg brew aws gcloud gsutil az docker corepack rustup write-host write-output out-file
  get-content get-childitem gci dir convertfrom-json select-object out-string
`);

/** They run nothing from the folder, but what they do with their arguments is not known. */
const OPAQUE_TOOLS = words("apt apt-get dpkg brew aws gcloud gsutil az docker corepack rustup");

/** Nothing that they are given runs, beyond what the other tables say. */
export const treatsTextAsData = (name: string): boolean => INERT_PROGRAMS.has(name) && !OPAQUE_TOOLS.has(name);

/** They have an option that starts a program, so text that is split into words can run code. */
export const OPTIONS_RUN_CODE: RegExp =
  /^(find|tar|zip|rsync|scp|rg|sort)\b|^git (fetch|clone|pull|push|ls-remote|rebase|grep|archive)\b/;

/** They have options that read, write or send files. */
export const OPTIONS_MOVE_FILES: RegExp = /^(git|gh|curl|wget|cp|mv|ln|rm|sed|g?awk|yq|openssl|dd|patch|unzip)$/;

/** They print the names of files. */
export const FILE_LISTERS: RegExp = /^(ls|find|tree|du|fd|dir|gci|get-childitem|rg)\b|^[ef]?grep( -\S+)* -\w*[lrR]/;

/** What they print holds nothing of what they read. */
export const DIGESTS: ReadonlySet<string> = words("wc md5sum sha1sum sha256sum shasum cksum date test [ [[ mktemp");

/** They print the files that they are given. */
export const FILE_READERS: ReadonlySet<string> = words("cat head tail jq yq grep sed awk cut tr sort get-content");
