import type { InterpreterState } from '../evaluate/interpreter-state';
import { requireItemValues } from '../evaluate/sequences';
import { requireString } from '../evaluate/try-operation';
import { makeDict, UndecidableError } from '../evaluate/value-factories';
import type { ClassValue, Value } from '../values';
import type { Builtin, Invocation } from './invocation';

const NAMESPACE_CLASSES = new WeakMap<InterpreterState, ClassValue>();

export const COLLECTIONS: Record<string, Builtin> = {
  'collections.defaultdict': (call) => ({
    ...makeDict(call.state, call.at),
    factory: call.limitArguments(1).findNonNoneArgument(0),
  }),
  'collections.namedtuple': (call) => {
    const fieldNames = call.limitArguments(2).getArgument(1);
    const names =
      fieldNames.kind === 'str'
        ? fieldNames.value.split(/[\s,]+/)
        : requireItemValues(call.getItems(1)).map((name) => requireString(call.state, name));
    const annotation = { kind: 'opaque', file: call.at.file, start: 0, end: 0 } as const;
    const fields = new Map(names.filter(Boolean).map((name) => [name, { annotation, assigned: undefined }]));
    const base: Value = { kind: 'external', origin: call.at, name: 'typing.NamedTuple' };
    return { ...createEmptyClass(call, call.getString(0)), ancestors: [base], fields, frozen: true };
  },
  'types.SimpleNamespace': (call) => {
    const { keywords, moreKeywords } = call.limitArguments(call.args.keywords.size).args;
    if (moreKeywords) throw new UndecidableError(moreKeywords);
    const attributes = new Map([...keywords].map(([name, { value }]) => [name, value]));
    const type = NAMESPACE_CLASSES.get(call.state) ?? createEmptyClass(call, 'SimpleNamespace');
    NAMESPACE_CLASSES.set(call.state, type);
    type.attributes.set(
      '__eq__',
      call.state.createUnknown(call.at, 'Namespaces are compared by their attributes'),
    );
    return {
      kind: 'instance',
      origin: call.at,
      allocationId: call.state.heap.allocateId(),
      class: type,
      attributes,
    };
  },
};

function createEmptyClass({ state, at }: Invocation, name: string): ClassValue {
  const span = { file: at.file, start: at.start, end: at.end };
  return {
    kind: 'class',
    origin: {
      ...span,
      kind: 'class',
      name: { ...span, kind: 'name', id: name },
      decorators: [],
      bases: [],
      body: [],
    },
    allocationId: state.heap.allocateId(),
    name,
    ancestors: [],
    attributes: new Map(),
  };
}
