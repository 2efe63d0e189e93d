import { distance } from 'fastest-levenshtein';
import type { RunEvent } from '../../trace/events';
import { DEFAULT_TOOL_NAMESPACE, normalizeToolName, splitToolName } from '../../tree/tool-ids';
import type { RunRequest } from '../api';
import type { InterceptDecision, Responder, RunControl, StartedStep } from '../responder';

const MAX_TYPO_DISTANCE = 2;
/** A model is offered these under other names, or inside its programs. */
const SANDBOX_TOOL_PATTERN =
  /^(?:file_system\.(?:bash|edit|read_file|search_replace|write_file)|process\.(?:list|output|start|stop|wait|write))$/;
/** In `declares.serverNamespaces`, it stands for the namespace of every connector. */
const CONNECTOR_PREFIX = 'connector_';

/**
 * A stub or tool mode that matches no tool would let the real tool run, so the run stops as soon as a name is
 * known to be wrong. A server's tools are known only once an agent that has it starts, and the user's own program
 * may start any tree.
 */
export class StubCheck implements Responder {
  readonly interceptedSteps = { before: ['model', 'tool'] } as const;
  /** `requestedNames`, normalized to step names. */
  private readonly normalizedNames: string[];
  private readonly knownTools = new Set<string>();
  private readonly declaredTools = new Set<string>();
  private readonly importedTools = new Set<string>();
  private readonly serverNamespaces = new Set<string>();
  private readonly unstartedNodes = new Set<string | null>();
  private readonly optionalNames: Set<string>;
  private readonly isUserProgram: boolean;
  private readonly isLive: boolean;
  /** A tool was executed that a stub may have been intended for. */
  private hasExecutedCandidate = false;
  private control!: RunControl;

  constructor(
    private readonly requestedNames: string[],
    { target, mode, optionalTools = [] }: Pick<RunRequest, 'target' | 'mode' | 'optionalTools'>,
  ) {
    this.normalizedNames = requestedNames.map(normalizeToolName);
    this.optionalNames = new Set(optionalTools.map(normalizeToolName));
    this.isUserProgram = target.kind !== 'agent';
    this.isLive = mode === 'live';
  }

  attach(control: RunControl) {
    this.control = control;
  }

  observe(event: RunEvent) {
    if (event.type === 'instanceStart') {
      const { tools = [], importedTools = [], serverNamespaces = [], nodes = [] } = event.declares ?? {};
      for (const name of tools) this.knownTools.add(name);
      for (const name of tools) this.declaredTools.add(name);
      for (const name of importedTools) this.importedTools.add(name);
      for (const namespace of serverNamespaces) this.serverNamespaces.add(namespace);
      for (const node of nodes) this.unstartedNodes.add(node);
      this.unstartedNodes.delete(event.node);
    }
    if (event.type === 'content') {
      for (const { group, name } of event.tools ?? [])
        if (group && group !== DEFAULT_TOOL_NAMESPACE) this.knownTools.add(`${group}.${name}`);
    }
    if (event.type === 'stepStart' && event.kind === 'tool') this.knownTools.add(event.name);
  }

  before(step: StartedStep): InterceptDecision | undefined {
    if (step.kind === 'tool')
      return this.allowsCall(step)
        ? undefined
        : { result: { error: 'The run was stopped.' }, served: 'stub' };
    if (this.stopIfAmbiguous() || this.isUserProgram) return undefined;
    this.stopIfUnmatched(this.unmatchedNames.find((name) => !this.mayBelongToServer(name)));
    return undefined;
  }

  finish() {
    const names = this.unmatchedNames;
    // A rehearsal contacts no server, and an agent that never started has shown no tools.
    const hasSeenAllCandidates = (name: string) =>
      !name.includes('.') || (this.isLive && this.unstartedNodes.size === 0);
    this.stopIfUnmatched(names.find((name) => this.hasExecutedCandidate || hasSeenAllCandidates(name)));
    for (const name of names) {
      this.control.emit({
        type: 'notice',
        kind: 'info',
        text: `No tool of this run is named ${name}, so its stub did nothing.`,
      });
    }
  }

  private get unknownNames() {
    return this.normalizedNames.filter(
      (name) => !this.knownTools.has(name) && !SANDBOX_TOOL_PATTERN.test(name),
    );
  }

  private get unmatchedNames() {
    return this.unknownNames.filter((name) => !this.optionalNames.has(name));
  }

  private mayBelongToServer(toolName: string) {
    const { namespace } = splitToolName(toolName);
    return this.serverNamespaces.has(namespace.startsWith(CONNECTOR_PREFIX) ? CONNECTOR_PREFIX : namespace);
  }

  /** Whether no tree that the program may still start can have this tool, judging by what it has imported. */
  private isMissingFromProcess(toolName: string) {
    const { namespace } = splitToolName(toolName);
    const isPythonNamespace =
      namespace === DEFAULT_TOOL_NAMESPACE ||
      [...this.importedTools].some((name) => splitToolName(name).namespace === namespace);
    return isPythonNamespace && !this.importedTools.has(toolName);
  }

  private allowsCall({ name: calledName, origin, readOnly }: StartedStep) {
    if (this.normalizedNames.includes(calledName)) return true;
    const called = splitToolName(calledName);
    const mayReferToCall = (name: string) => {
      const requested = splitToolName(name);
      if (requested.name === called.name && !this.mayBelongToServer(name) && !this.importedTools.has(name))
        return true;
      if (this.optionalNames.has(name)) return false;
      return (
        distance(name, calledName) <= MAX_TYPO_DISTANCE ||
        (requested.namespace === called.namespace && calledName.includes('.')) ||
        (this.isLive && !readOnly && origin === 'python' && this.isMissingFromProcess(name))
      );
    };
    const suffix = `, and ${calledName} was about to run`;
    if (this.stopIfUnmatched(this.unknownNames.find(mayReferToCall), suffix)) return false;
    this.hasExecutedCandidate ||= this.isLive && (this.isUserProgram || origin !== 'python');
    return true;
  }

  /** A name without a namespace is ambiguous if it would leave a Python tool of the same name real. */
  private stopIfAmbiguous() {
    for (const name of this.requestedNames.filter((requested) => this.declaredTools.has(requested))) {
      const id = `${DEFAULT_TOOL_NAMESPACE}.${name}`;
      const otherIds = [...this.declaredTools].filter(
        (tool) => splitToolName(tool).name === name && !this.normalizedNames.includes(tool),
      );
      if (otherIds.length === 0 || this.requestedNames.includes(id)) continue;
      const message = `The tool name ${name} is ambiguous. Give one of these ids: ${[id, ...otherIds].join(', ')}.`;
      this.control.stop({ kind: 'badRequest', message });
      return true;
    }
    return false;
  }

  private stopIfUnmatched(name: string | undefined, suffix = '') {
    if (name === undefined) return false;
    const choices =
      this.knownTools.size > 0 ? `Its tools are: ${[...this.knownTools].join(', ')}.` : 'It has no tools.';
    this.control.stop({
      kind: 'badRequest',
      message: `The run has no tool named ${name} to stub${suffix}. ${choices}`,
      names: [name],
    });
    return true;
  }
}
