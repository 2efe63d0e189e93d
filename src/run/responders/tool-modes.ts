import { getErrorMessage } from '../../common/error-message';
import type { Json } from '../../common/exact-json';
import { stringifyJson } from '../../common/exact-json';
import type { RunEvent } from '../../trace/events';
import type { SecretStore } from '../../trace/masking/secret-store';
import { Unmasker } from '../../trace/masking/unmasker';
import { findToolMode } from '../../trace/tool-mode-lookup';
import type { ToolMode } from '../api';
import { describeMissingSecret } from '../missing-secret';
import type { InterceptDecision, Responder, RunControl, StartedStep } from '../responder';
import { OfferedTools } from './offered-tools';
import { createStubResult } from './sample';
import type { Approvals } from './user-input';

type Stub = Extract<ToolMode, { mode: 'return' }>;

const getStubOutput = (name: string, { value }: Stub, schema: Json | undefined) =>
  value === undefined ? createStubResult(name, schema) : value;

/** Implements the tool modes Ask First and Return This Value. */
export class ToolModes implements Responder {
  readonly interceptedSteps: Responder['interceptedSteps'];
  private readonly modes: Map<string, ToolMode>;
  private readonly stubs = new Map<string, Stub>();
  private readonly offeredTools = new OfferedTools();
  /** By tool name and schema. */
  private readonly validations = new Map<string, Promise<void>>();
  private control!: RunControl;

  constructor(
    modes: Record<string, ToolMode>,
    private readonly approvals: Approvals,
    private readonly secrets: SecretStore,
  ) {
    this.modes = new Map(Object.entries(modes));
    for (const [name, mode] of this.modes) if (mode.mode === 'return') this.stubs.set(name, mode);
    const interceptsTools = Object.values(modes).some(({ mode }) => mode !== 'real');
    this.interceptedSteps = {
      before: this.stubs.size > 0 ? ['model', 'tool'] : interceptsTools ? ['tool'] : [],
    };
  }

  attach(control: RunControl) {
    this.control = control;
  }

  observe(event: RunEvent) {
    if (this.stubs.size > 0) this.offeredTools.observe(event);
  }

  async before(step: StartedStep, signal: AbortSignal): Promise<InterceptDecision | undefined> {
    const { kind, instance, name } = step;
    // Before a model call too, so that an invalid stub costs no tokens.
    await Promise.all([...this.stubs].map(([tool, stub]) => this.validateOnce(instance, tool, stub)));
    const mode = kind === 'tool' ? findToolMode(this.modes, name) : undefined;
    if (mode?.mode === 'return') {
      const output = getStubOutput(
        name,
        this.fillStub(name, mode),
        this.offeredTools.getOutputSchema(instance, name),
      );
      return { result: { output }, served: 'stub' };
    }
    return mode?.mode === 'ask' ? this.approvals.confirmCall(this.control, step, signal) : undefined;
  }

  /** Stops the run if a recorded stub has a mask that cannot be refilled. */
  private fillStub(tool: string, stub: Stub) {
    if (!stub.isMasked) return stub;
    const unmasker = new Unmasker(this.secrets);
    const [name] = unmasker.findUnresolved(stub);
    if (name) this.control.stop(describeMissingSecret(name, `give the stub of ${tool} again`));
    return unmasker.unmask(stub);
  }

  private validateOnce(instance: string, tool: string, stub: Stub) {
    const schema = this.offeredTools.getOutputSchema(instance, tool);
    // A mask need not match the schema that its value matched in the recorded run.
    if (schema === undefined || stub.isMasked) return undefined;
    const key = stringifyJson([tool, schema]);
    if (!this.validations.has(key)) this.validations.set(key, this.validateStub(tool, stub, schema));
    return this.validations.get(key);
  }

  private async validateStub(tool: string, stub: Stub, schema: Json) {
    // Only a run with stubs pays for loading the validator.
    const { findSchemaViolations } = await import('./result-schema');
    try {
      const violations = findSchemaViolations(schema, getStubOutput(tool, stub, schema));
      if (violations === undefined) return;
      const advice =
        stub.value === undefined
          ? 'Give the stub a value.'
          : 'A stub without a value is made from the schema.';
      const message = `The stub of ${tool} does not match the tool's result schema: ${violations}. ${advice}`;
      this.control.stop({ kind: 'badRequest', message });
    } catch (error) {
      const message = `The stub of ${tool} could not be checked against its result schema: ${getErrorMessage(error)}`;
      this.control.stop({ kind: 'badRequest', message });
    }
  }
}
