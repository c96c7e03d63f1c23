// Hotwash's commands, as tests and benchmarks run them.

import { type ChildProcess, execFile, spawn } from "node:child_process";
import { join, resolve } from "node:path";
import { promisify } from "node:util";

type Command = "aar" | "capture" | "replay";

/** HOTWASH_BIN is the folder of the commands; by default, the one that make builds. */
function pathOf(command: Command): string {
  return join(resolve(process.env.HOTWASH_BIN ?? "../bin"), command);
}

/** Runs a command that must succeed, and returns its standard output. */
export async function run(command: Command, ...args: string[]): Promise<string> {
  return (await promisify(execFile)(pathOf(command), args, { maxBuffer: 1 << 28 })).stdout;
}

/** The answer of one of aar's reporting commands. */
export async function report<T>(...args: string[]): Promise<T> {
  return JSON.parse(await run("aar", ...args, "--json")) as T;
}

/** A command that runs until it is stopped. */
export class Program {
  /** Its standard output and error so far. */
  output = "";
  private readonly child: ChildProcess;
  private readonly ended: Promise<void>;
  private running = true;

  constructor(command: Command, ...args: string[]) {
    this.child = spawn(pathOf(command), args, { stdio: ["ignore", "pipe", "pipe"] });
    const note = (text: unknown) => {
      this.output += String(text);
    };
    this.child.stdout?.on("data", note);
    this.child.stderr?.on("data", note);
    this.child.on("error", note);
    const kill = () => this.child.kill("SIGKILL");
    process.once("exit", kill);
    this.ended = new Promise((done) => {
      this.child.on("close", () => {
        this.running = false;
        process.off("exit", kill);
        done();
      });
    });
  }

  /** Waits until the output matches, and fails if the program ends first. */
  async says(pattern: RegExp): Promise<RegExpExecArray> {
    for (;;) {
      const match = pattern.exec(this.output);
      if (match) return match;
      if (!this.running) throw new Error(`${this.child.spawnargs.join(" ")} ended:\n${this.output}`);
      await new Promise((done) => setTimeout(done, 20));
    }
  }

  async stop(signal: NodeJS.Signals = "SIGTERM"): Promise<void> {
    this.child.kill(signal);
    await this.ended;
  }
}

/** An aar command that serves a page, on a free port of the loopback. */
export class Server {
  private constructor(
    public program: Program,
    /** The first link that it printed. */
    readonly link: string,
    private readonly args: string[],
  ) {}

  /** For example Server.start("serve", folder) or Server.start("hub", file). */
  static async start(...args: string[]): Promise<Server> {
    const program = new Program("aar", ...args, "--listen", "127.0.0.1:0");
    return new Server(program, await linkOf(program), args);
  }

  get origin(): string {
    return new URL(this.link).origin;
  }

  stop(signal?: NodeJS.Signals): Promise<void> {
    return this.program.stop(signal);
  }

  /** Starts it again, after stop, on the same port. */
  async restart(): Promise<void> {
    this.program = new Program("aar", ...this.args, "--listen", new URL(this.link).host);
    await linkOf(this.program);
  }

  /** Asks a route of the API. */
  async get<T>(path: string): Promise<T> {
    const token = new URL(this.link).searchParams.get("token");
    const response = await fetch(`${this.origin}/api/v1${path}`, {
      headers: token ? { Authorization: `Bearer ${token}` } : {},
    });
    if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`);
    return (await response.json()) as T;
  }
}

async function linkOf(program: Program): Promise<string> {
  return (await program.says(/https?:\/\/127\.0\.0\.1:\d+\S*(?=\s)/))[0];
}
