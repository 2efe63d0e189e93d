import { readAttribute } from '../evaluate/attributes';
import { callValue } from '../evaluate/calls';
import { invalidateRegistries } from '../evaluate/escape';
import { importAbsolute } from '../evaluate/imports';
import { awaitDeferred } from '../evaluate/lazy';
import { applyBinary } from '../evaluate/operators';
import { requireItemValues } from '../evaluate/sequences';
import { getItem } from '../evaluate/subscripts';
import { requireString } from '../evaluate/try-operation';
import { getArgumentValues, isOpaque, makeNative, UndecidableError } from '../evaluate/value-factories';
import type { NativeValue, Unknown, Value } from '../values';
import { createCachedFunction } from './cache';
import { type Builtin, Invocation } from './invocation';

const DYNAMIC_IMPORT_REASON = 'It may be changed by a module that is imported by name';
const DEFAULT_LRU_SIZE = 128;
const returnFirstArgument: Builtin = (call) => call.getArgument(0);

export const FUNCTION_TOOLS: Record<string, Builtin> = {
  'builtins.property': (call) => createDescriptor(call, 'property'),
  'builtins.classmethod': (call) => createDescriptor(call, 'classmethod'),
  'builtins.staticmethod': (call) => createDescriptor(call, 'staticmethod'),
  'functools.cached_property': (call) => ({ ...createDescriptor(call, 'property'), isCached: true }),
  'functools.cache': (call) => createCachedFunction(call, Infinity),
  'functools.lru_cache': (call) => {
    if (/^(function|native|class)$/.test(call.findArgument(0)?.kind ?? ''))
      return createCachedFunction(call, DEFAULT_LRU_SIZE);
    const size = call.findArgument(0, 'maxsize') ? call.getInteger(0, 'maxsize', Infinity) : DEFAULT_LRU_SIZE;
    return createDecorator(call, (innerCall) => createCachedFunction(innerCall, size));
  },
  'functools.partial': (call) => {
    const callee = call.getArgument(0);
    const { positional, keywords, morePositional, moreKeywords } = call.args;
    if (morePositional) throw new UndecidableError(morePositional);
    const referenced = [...positional, ...keywords.values()].map(({ value }) => value);
    let escapedKeywords: Unknown | undefined;
    const partial = makeNative(call.at, referenced, (args, at) => {
      const overridden = args.moreKeywords ?? escapedKeywords;
      const boundKeywords = [...keywords].map(
        ([name, argument]) => [name, overridden ? { ...argument, value: overridden } : argument] as const,
      );
      const mergedArguments = {
        positional: [...positional.slice(1), ...args.positional],
        keywords: new Map([...boundKeywords, ...args.keywords]),
        morePositional: args.morePositional,
        moreKeywords: overridden ?? moreKeywords,
      };
      return callValue(call.state, callee, mergedArguments, at);
    });
    const getPartialAttribute: NativeValue['getAttribute'] = (name, at) => {
      if (name !== 'keywords') return undefined;
      escapedKeywords = call.state.createUnknown(at, 'The keywords of a partial may be changed', {
        aliases: referenced,
      });
      return escapedKeywords;
    };
    return { ...partial, getAttribute: getPartialAttribute };
  },
  'functools.wraps': (call) =>
    createDecorator(call, (innerCall) =>
      copyFunctionMetadata(innerCall, innerCall.getArgument(0), call.getArgument(0)),
    ),
  'functools.update_wrapper': (call) => copyFunctionMetadata(call, call.getArgument(0), call.getArgument(1)),
  'functools.reduce': (call) => {
    const [start, ...values] = [...call.getPositionals().slice(2), ...requireItemValues(call.getItems(1))];
    if (!start) throw new UndecidableError();
    return values.reduce((total, value) => call.callFunction(call.getArgument(0), total, value), start);
  },
  'operator.attrgetter': createGetter((call, object, path) =>
    requireString(call.state, path)
      .split('.')
      .reduce((value, name) => readAttribute(call.state, value, name, call.at), object),
  ),
  'operator.itemgetter': createGetter((call, object, key) => getItem(call.state, object, key, call.at)),
  'operator.add': (call) => applyBinary(call.state, '+', call.getArgument(0), call.getArgument(1), call.at),
  'operator.or_': (call) => applyBinary(call.state, '|', call.getArgument(0), call.getArgument(1), call.at),
  'operator.methodcaller': (call) => {
    const [name, args] = [call.getString(0), { ...call.args, positional: call.args.positional.slice(1) }];
    return createDecorator(call, (innerCall) =>
      callValue(
        call.state,
        readAttribute(call.state, innerCall.getArgument(0), name, innerCall.at),
        args,
        innerCall.at,
      ),
    );
  },
  'asyncio.run': (call) => awaitDeferred(call.state, call.getArgument(0), call.at),
  'asyncio.create_task': returnFirstArgument,
  'asyncio.gather': (call) =>
    call.makeSequenceFromValues(
      'list',
      call.getPositionals().map((result) => awaitDeferred(call.state, result, call.at)),
    ),
  'contextlib.contextmanager': createContextManager,
  'contextlib.asynccontextmanager': createContextManager,
  'abc.abstractmethod': returnFirstArgument,
  'enum.unique': returnFirstArgument,
  'typing.final': returnFirstArgument,
  'typing.override': returnFirstArgument,
  'typing.cast': (call) => call.getArgument(1),
  'builtins.__import__': (call) => {
    invalidateRegistries(call.state, call.state.createUnknown(call.at, DYNAMIC_IMPORT_REASON));
    throw new UndecidableError();
  },
  'importlib.import_module': (call) => {
    if (isOpaque(call.getArgument(0)))
      invalidateRegistries(call.state, call.state.createUnknown(call.at, DYNAMIC_IMPORT_REASON));
    const name = call.getString(0);
    return importAbsolute(
      call.state,
      /^\.\w/.test(name) ? call.getString(1, 'package') + name : name,
      call.at,
    );
  },
};

/** The result of a call such as `lru_cache(maxsize=1)`, which is then applied to a function. */
export function createDecorator(call: Invocation, apply: Builtin): NativeValue {
  return makeNative(call.at, [], (args, at) => new Invocation(call.state, args, at).runBuiltin(apply));
}

function createContextManager(call: Invocation): Value {
  const { state } = call;
  const wraps = call.getArgument(0);
  const callWrapped: NativeValue['call'] = (args, at) => {
    const runAsContextManager: NativeValue['runAsContextManager'] = (block) => {
      state.managedBlock = block;
      callValue(state, wraps, args, at);
      state.managedBlock = undefined;
    };
    return {
      kind: 'native',
      origin: at,
      references: [wraps, ...getArgumentValues(args)],
      runAsContextManager,
    };
  };
  return { ...makeNative(call.at, [wraps], callWrapped), wraps, takesSelf: true };
}

function createDescriptor(call: Invocation, kind: NativeValue['descriptor']): NativeValue {
  const wraps = call.getArgument(0);
  const self: NativeValue = {
    ...makeNative(call.at, [wraps], (args, at) => callValue(call.state, wraps, args, at)),
    wraps,
    descriptor: kind,
    getAttribute: (name) => {
      if (name === 'setter')
        return createDecorator(call, (innerCall) => ({ ...self, setter: innerCall.getArgument(0) }));
      return name === 'deleter' ? createDecorator(call, () => self) : undefined;
    },
  };
  return self;
}

function copyFunctionMetadata(call: Invocation, wrapper: Value, wrapped: Value): Value {
  if (wrapper.kind !== 'function') return wrapper;
  const source = (wrapped.kind === 'native' && wrapped.wraps) || wrapped;
  call.state.heap.setAttribute(wrapper, '__wrapped__', wrapped);
  for (const name of ['__name__', '__doc__']) {
    call.state.heap.setAttribute(
      wrapper,
      name,
      (source.kind === 'function' && source.attributes.get(name)) ||
        call.state.deriveUnknown(call.at, source),
    );
  }
  return wrapper;
}

/** With several keys, the getter returns a tuple. */
function createGetter(read: (call: Invocation, object: Value, key: Value) => Value): Builtin {
  return (call) => {
    const keys = call.getPositionals();
    return createDecorator(call, (innerCall) => {
      const values = keys.map((key) => read(innerCall, innerCall.getArgument(0), key));
      return (values.length === 1 && values[0]) || innerCall.makeSequenceFromValues('tuple', values);
    });
  };
}
