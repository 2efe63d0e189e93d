"""Finds the global names that a syntax tree reads, calls and modifies."""

import ast
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field

# A global name and its attributes. An imported module stands first as `@` and its name, such as `@..rates`.
type Reference = tuple[str, ...]
# Local names, each with what it imports or aliases.
type Scope = dict[str, Reference | None]
type Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
# Methods that mutate their receiver even when their result is used.
_MUTATING_METHODS = {"setdefault", "pop", "popitem", "popleft", "register", "add", "update", "execute"}
_INSERTING_METHODS = {"append", "extend", "add", "insert", "update", "register"}
_OUTPUT_FUNCTIONS = {"print", "debug", "info", "warning", "error", "exception", "critical", "log"}


@dataclass
class Usage:
    reads: set[Reference] = field(default_factory=set)
    # Read only to add an entry to them, as in `TOOLS.append(tool)` and `@registry.register`.
    receivers: set[Reference] = field(default_factory=set)
    calls: set[Reference] = field(default_factory=set)
    mutations: set[Reference] = field(default_factory=set)
    # Passed to a call whose result is discarded, which may therefore modify them.
    arguments: set[Reference] = field(default_factory=set)
    assigned_globals: set[str] = field(default_factory=set)
    # Every name and attribute, local ones too.
    identifiers: set[str] = field(default_factory=set)
    stores_attribute: bool = False
    reads_local: bool = False


@dataclass(frozen=True, eq=False)
class CallSite:
    node: ast.Call
    scope: Scope


def get_callee_name(call: ast.Call) -> str:
    return getattr(call.func, "attr", None) or getattr(call.func, "id", "")


def get_first_line(node: ast.AST) -> int:
    """Decorators included, as in `co_firstlineno`."""
    return min(int(vars(part)["lineno"]) for part in (node, *getattr(node, "decorator_list", ())))


def list_imports(node: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, Reference]]:
    """Each name that `node` binds, with its target."""
    for alias in node.names:
        if isinstance(node, ast.ImportFrom):
            yield alias.asname or alias.name, (f"@{'.' * node.level}{node.module or ''}", alias.name)
        else:
            module_name = alias.name if alias.asname else alias.name.partition(".")[0]
            yield alias.asname or module_name, (f"@{module_name}",)


def list_imported_modules(nodes: Iterable[ast.AST]) -> Iterator[str]:
    """The name of every module that the import statements among `nodes` may execute, packages included."""
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            dots = "." * getattr(node, "level", 0)
            for alias in node.names:
                parts = ".".join(filter(None, [getattr(node, "module", None), alias.name])).split(".")
                yield from (dots + ".".join(parts[:count]) for count in range(1, len(parts) + 1))


def resolve_expression(node: ast.AST, scope: Scope) -> Reference | None:
    """The global that `node` is reached from. Attributes after a subscript or a call are dropped."""
    attributes: list[str] = []
    while not isinstance(node, ast.Name):
        if isinstance(node, ast.Attribute):
            attributes.insert(0, node.attr)
            node = node.value
        elif isinstance(node, ast.Subscript | ast.Call):
            attributes.clear()
            node = node.func if isinstance(node, ast.Call) else node.value
        else:
            return None
    origin = scope.get(node.id, (node.id,))
    return origin and (*origin, *attributes)


def walk_scope(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Like `ast.walk`, without entering nested scopes."""
    pending = list(nodes)
    for node in pending:
        yield node
        if not isinstance(node, (*FUNCTIONS, ast.ClassDef, *_COMPREHENSIONS)):
            pending.extend(ast.iter_child_nodes(node))


def list_stored_names(nodes: Iterable[ast.AST]) -> list[str]:
    return [
        node.id if isinstance(node, ast.Name) else node.name
        for node in walk_scope(nodes)
        if isinstance(node, DEFINITIONS)
        or (isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load))
    ]


def _get_body(function: Function) -> list[ast.AST]:
    return [function.body] if isinstance(function, ast.Lambda) else [*function.body]


def _create_scope(function: Function, outer: Scope) -> Scope:
    body = _get_body(function)
    parameters = [node.arg for node in ast.iter_child_nodes(function.args) if isinstance(node, ast.arg)]
    scope = outer | dict.fromkeys([*parameters, *list_stored_names(body)])
    for node in walk_scope(body):
        if isinstance(node, ast.Import | ast.ImportFrom):
            scope.update(list_imports(node))
        elif isinstance(node, ast.Global):
            scope.update({name: (name,) for name in node.names})
    return scope


class UsageScanner:
    """`immediate` is what executing a node does, and `deferred` what its functions do when called."""

    def __init__(self, node: ast.AST, scope: Scope, omitted: Container[ast.AST] = ()) -> None:
        self.immediate, self.deferred = Usage(), Usage()
        # By the callee, and by each positional argument as in `partial(function, 1)`.
        self.call_sites: dict[Reference, list[CallSite]] = defaultdict(list)
        # The scope around each function and class.
        self.scopes: dict[ast.AST, Scope] = {}
        self.imports: list[ast.AST] = []
        self._omitted = omitted
        self._aliases: dict[str, Reference] = {}
        self._receivers: set[ast.AST] = set()
        self._usage = self.immediate
        self._function_depth = 0
        self._visit(node, scope)

    def _visit_all(self, nodes: Iterable[ast.AST | None], scope: Scope) -> None:
        for node in nodes:
            if node is not None:
                self._visit(node, scope)

    def _visit(self, node: ast.AST, scope: Scope) -> None:
        if node in self._omitted:
            return
        if isinstance(node, ast.Name | ast.Attribute):
            self._visit_name(node, scope)
            return
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            self._record_definition(node, scope)
        if isinstance(node, FUNCTIONS):
            self._visit_function(node, scope)
            return
        if isinstance(node, _COMPREHENSIONS):
            self._visit(node.generators[0].iter, scope)
            scope = scope | dict.fromkeys(list_stored_names(loop.target for loop in node.generators))
        self._record_effects(node, scope)
        self._visit_all(ast.iter_child_nodes(node), scope)

    def _visit_name(self, node: ast.Name | ast.Attribute, scope: Scope) -> None:
        usage = self._usage
        if isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load):
            usage.stores_attribute = True
            self._record_mutation(node, scope)
        root: ast.AST = node
        while isinstance(root, ast.Attribute):
            usage.identifiers.add(root.attr)
            root = root.value
        if not isinstance(root, ast.Name):
            self._visit(root, scope)
        elif isinstance(root.ctx, ast.Load):
            usage.identifiers.add(root.id)
            if reference := resolve_expression(node, scope):
                (usage.receivers if node in self._receivers else usage.reads).add(reference)
            else:
                usage.reads_local = True
        elif scope.get(root.id) == (root.id,):
            usage.assigned_globals.add(root.id)
            usage.mutations.add((root.id,))

    def _visit_function(self, node: Function, scope: Scope) -> None:
        header = [node.args, getattr(node, "returns", None), *getattr(node, "decorator_list", ())]
        self._visit_all(header, scope)
        usage, self._usage = self._usage, self.deferred
        mutations = set(self.deferred.mutations)
        self._function_depth += 1
        self._visit_all(_get_body(node), _create_scope(node, scope))
        self._function_depth -= 1
        if self._function_depth and (node.args.vararg or node.args.kwarg):
            # A decorator's wrapper modifies nothing when the decorator is applied.
            self.deferred.mutations = mutations
        self._usage = usage

    def _record_definition(self, node: Function | ast.ClassDef, scope: Scope) -> None:
        self.scopes[node] = scope
        for decorator in getattr(node, "decorator_list", ()):
            callee = decorator.func if isinstance(decorator, ast.Call) else decorator
            if reference := resolve_expression(callee, scope):
                self._usage.calls.add(reference)
            if isinstance(callee, ast.Attribute):
                self._receivers.add(callee)
                self._record_mutation(callee.value, scope)

    def _record_effects(self, node: ast.AST, scope: Scope) -> None:
        match node:
            case ast.Subscript(ctx=ast.Store() | ast.Del()):
                self._receivers.add(node.value)
                self._usage.stores_attribute |= resolve_expression(node, scope) is None
                self._record_mutation(node, scope)
            case ast.AugAssign(target=ast.Name() as target):
                self._record_mutation(target, scope)
            case ast.Assign(targets=[target], value=value) | ast.For(target=target, iter=value):
                if reference := resolve_expression(value, scope):
                    self._aliases.update(dict.fromkeys(list_stored_names([target]), reference))
            case ast.Expr(value=ast.Call() as call) | ast.Expr(value=ast.Await(value=ast.Call() as call)):
                self._record_discarded_call(call, scope)
            case ast.Import() | ast.ImportFrom():
                self.imports.append(node)
            case ast.Call():
                self._record_call(node, scope)
            case ast.AnnAssign(annotation=annotation) | ast.arg(annotation=ast.expr() as annotation):
                for part in ast.walk(annotation):
                    if isinstance(part, ast.Constant) and str(part.value).isidentifier():
                        self._usage.reads.add((str(part.value),))

    def _record_call(self, call: ast.Call, scope: Scope) -> None:
        if reference := resolve_expression(call.func, scope):
            self._usage.calls.add(reference)
        for operand in (call.func, *call.args):
            if isinstance(operand, ast.Name | ast.Attribute) and (used := resolve_expression(operand, scope)):
                self.call_sites[used].append(CallSite(call, scope))
        if isinstance(call.func, ast.Attribute) and call.func.attr in _MUTATING_METHODS:
            self._record_mutation(call.func.value, scope)

    def _record_discarded_call(self, call: ast.Call, scope: Scope) -> None:
        if get_callee_name(call) in _OUTPUT_FUNCTIONS:
            return
        if isinstance(call.func, ast.Attribute):
            self._record_mutation(call.func.value, scope)
            if call.func.attr in _INSERTING_METHODS:
                self._receivers.add(call.func)
        for argument in (*call.args, *(keyword.value for keyword in call.keywords)):
            if reference := resolve_expression(argument, scope):
                is_setattr = get_callee_name(call) == "setattr"
                (self._usage.mutations if is_setattr else self._usage.arguments).add(reference)

    def _record_mutation(self, target: ast.AST, scope: Scope) -> None:
        references = (resolve_expression(target, scope), resolve_expression(target, scope | self._aliases))
        self._usage.mutations.update(filter(None, references))
