/** Names of Python's built-ins and standard modules. */

const BUILTIN_NAMES = new Set(
  `abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable chr classmethod compile complex delattr
  dict dir divmod enumerate eval exec exit filter float format frozenset getattr globals hasattr hash help hex id input
  int isinstance issubclass iter len list locals map max memoryview min next object oct open ord pow print property quit
  range repr reversed round set setattr slice sorted staticmethod str sum super tuple type vars zip __import__
  Ellipsis NotImplemented Exception BaseException KeyboardInterrupt SystemExit StopIteration`.split(/\s+/),
);

export function isBuiltinName(name: string): boolean {
  return BUILTIN_NAMES.has(name) || /^[A-Z]\w*(Error|Warning)$/.test(name);
}

/** Standard modules that are always available and are assumed not to be shadowed by project files. */
const STANDARD_MODULES =
  /^(__future__|abc|argparse|asyncio|collections|contextlib|copy|csv|dataclasses|datetime|enum|functools|importlib|inspect|io|itertools|json|logging|math|operator|os|pathlib|random|re|string|subprocess|sys|textwrap|time|tomllib|types|typing|uuid|warnings)(\.|$)/;

export function isLibraryModule(dottedName: string): boolean {
  return STANDARD_MODULES.test(dottedName);
}
