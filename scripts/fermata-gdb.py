"""Commands for debugging lowered code that was built with -g and without optimisation.

    fermata backtrace [HANDLE]   the suspend functions of a coroutine, with their locals
    fermata jobs [JOB]           the job tree

It also makes `step` and `next` pass through Fermata's own code.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain

import gdb

# As in <fermata/abi/frame.hpp>.
POINT_SIZE = 4
LABEL_SHIFT = 2
LINE_SHIFT = 17

Locals = list[tuple[str, gdb.Value]]


def pointer_to(name: str, address: int) -> gdb.Value:
    return gdb.Value(address).cast(gdb.lookup_type(name).pointer())


def word_size() -> int:
    return int(gdb.lookup_type("char").pointer().sizeof)


def read(kind: gdb.Type, address: int) -> gdb.Value:
    if kind.strip_typedefs().code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF):
        target = kind.strip_typedefs().target()
        return read(target.pointer(), address).dereference()
    return gdb.Value(address).cast(kind.pointer()).dereference()


@dataclass(frozen=True)
class Position:
    top: int
    room: int

    @staticmethod
    def of(value: gdb.Value) -> Position:
        return Position(int(value["top"]), int(value["room"]))

    def segment(self) -> gdb.Value:
        return pointer_to("fermata::abi::Segment", self.top + self.room).dereference()

    @staticmethod
    def before(segment: gdb.Value) -> Position:
        """Where the stack left for this segment; of a first segment, the leaf."""
        return Position(int(segment["previous_top"]), int(segment["previous_room"]))

    def used(self) -> int:
        return int(self.segment()["size"]) - self.room

    def moved(self, distance: int) -> Position:
        return Position(self.top + distance, self.room - distance)

    def retreat(self, distance: int) -> Position:
        at = self
        while distance >= at.used():
            distance -= at.used()
            at = Position.before(at.segment())
        return at.moved(-distance)

    def coroutine(self) -> gdb.Value:
        stack = self.segment()["stack"]
        return stack.cast(gdb.lookup_type("fermata::detail::Coroutine").pointer()).dereference()


@dataclass
class Table:
    """One function's rows of the table at the end of a generated file."""

    line: int
    name: str
    slots: dict[str, list[str]] = field(default_factory=dict)
    points: dict[int, list[str]] = field(default_factory=dict)


def tables_near(body: gdb.Block) -> list[Table]:
    """Those of the body's file, by how close to the body they begin."""
    rows = gdb.lookup_symbol("fermata_frame_table", body)[0]
    tables: list[Table] = []
    for index in range(rows.type.range()[1] + 1 if rows else 0):
        assert rows is not None
        kind, key, *words = rows.value()[index].string().split(" ")
        if kind == "function":
            tables.append(Table(int(key), " ".join(words)))
        elif kind == "slot":
            tables[-1].slots[key] = words
        else:
            tables[-1].points[int(key)] = words
    first_line: int = gdb.find_pc_line(body.start).line
    return sorted(tables, key=lambda table: abs(table.line - first_line))


def blocks_outwards(block: gdb.Block | None) -> Iterator[gdb.Block]:
    while block is not None:
        yield block
        block = None if block.function else block.superblock


def symbols_in(block: gdb.Block) -> dict[str, gdb.Symbol]:
    scopes = reversed(list(blocks_outwards(block)))
    return {symbol.name: symbol for scope in scopes for symbol in scope}


def function_at(address: int) -> gdb.Block:
    return list(blocks_outwards(gdb.block_for_pc(address)))[-1]


def is_ours(name: str) -> bool:
    return re.fullmatch(r"fmx*\d*_\w+|__closure", name) is not None


def slot_locals(
    table: Table, label: int, symbols: dict[str, gdb.Symbol], start: Position, reserved: int
) -> tuple[Locals, int]:
    """The objects that are alive, and the address where the innermost slot ends."""
    names = []
    scope = table.points[label][0]
    while scope in table.slots:
        names.append(scope)
        scope = table.slots[scope][0]
    found: Locals = []
    at = start
    for name in reversed(names):
        guard = symbols[name].type.strip_typedefs()
        size = guard["one_more_than_pushed"].type.target().sizeof - 1
        if at.room < size + reserved:
            following = at.segment()["next"]
            at = Position(int(following), 0).moved(-int(following["size"]))
        _outer, *user = table.slots[name]
        if user and int(user[1]) < label <= int(user[2]):
            kind = guard.template_argument(0)
            found.append((user[0], read(kind, at.top + -at.top % max(kind.alignof, 1))))
        at = at.moved(size)
    return found, at.top


def captures_in(closure: gdb.Value) -> Locals:
    return [
        ((each.name or "this").removeprefix("__"), closure[each])
        for each in closure.type.strip_typedefs().fields()
    ]


def header_locals(
    resume: dict[str, gdb.Symbol], body: gdb.Block, start: Position, header: int
) -> Locals:
    found: Locals = []
    names = [
        symbol.name
        for symbol in body
        if symbol.is_argument and symbol.name not in ("this", "__closure")
    ][1:]
    parameters = resume["frame_parameters"].type.target().strip_typedefs()
    begin = start.top - header
    kept = read(parameters, begin + -begin % max(parameters.alignof, 1))
    for name, base in zip(names, parameters.fields()):
        if any(member.name == "object" for member in base.type.fields()):
            found.append((name, kept[base]["object"]))
    closure = resume["frame_captures"].type.target().strip_typedefs()
    return found + captures_in(read(closure, start.top - closure.sizeof))


@dataclass
class Frame:
    name: str
    file: str
    line: int
    values: Locals


def suspended_frame(resume: dict[str, gdb.Symbol], start: Position, point: int) -> Frame:
    label, line = (point % (1 << LINE_SHIFT)) >> LABEL_SHIFT, point >> LINE_SHIFT
    body = function_at(
        int(read(gdb.lookup_type("unsigned long"), int(resume["frame_body"].value().address)))
    )
    source = gdb.find_pc_line(body.start).symtab
    entries = [
        each
        for each in source.linetable()
        if body.start <= each.pc < body.end and each.line == line
    ]
    # Several functions may begin on one line, and several scopes may lie on the point's.
    for table in (each for each in tables_near(body) if label in each.points):
        scope, *scalars = table.points[label]
        for entry in reversed(entries):
            block = gdb.block_for_pc(entry.pc)
            symbols = symbols_in(block) if block else {}
            if not all(name in symbols for name in (scope, *scalars)):
                continue
            reserved = int(resume["frame_reserved"].value())
            values, address = slot_locals(table, label, symbols, start, reserved)
            address += POINT_SIZE * (2 if resume["frame_has_slots"].value() else 1)
            for name in scalars:
                values.append((name, read(symbols[name].type, address)))
                address += symbols[name].type.sizeof
            header = header_locals(resume, body, start, int(resume["frame_header"].value()))
            return Frame(table.name, source.filename, line, header + values)
    return Frame("the runtime", source.filename, line, [])


def suspended_frames(at: Position) -> Iterator[Frame]:
    while at.top != 0:
        if at.used() == 2 * word_size():  # the link at the bottom of a segment
            if at.segment().address == at.segment()["stack"]:
                return
            at = Position.before(at.segment())
            continue
        resume = resume_symbols(
            function_at(int(pointer_to("unsigned long", at.top - word_size()).dereference()))
        )
        if "frame_body" in resume:
            point = pointer_to("unsigned int", at.top - int(resume["frame_reserved"].value()))
            yield suspended_frame(resume, start_of(resume, at), int(point.dereference()))
        at = caller_of(resume, at)


def start_of(resume: dict[str, gdb.Symbol], callee: Position) -> Position:
    end = callee.moved(-int(resume["frame_reserved"].value()))
    if "frame_body" not in resume or not resume["frame_has_slots"].value():
        return end
    return end.retreat(int(pointer_to("unsigned int", end.top + POINT_SIZE).dereference()))


def caller_of(resume: dict[str, gdb.Symbol], callee: Position) -> Position:
    header = int(resume["frame_header"].value()) if "frame_body" in resume else 0
    return start_of(resume, callee).moved(-header)


def resume_symbols(function: gdb.Block) -> dict[str, gdb.Symbol]:
    symbols = symbols_in(function)
    if "frame_reserved" not in symbols:
        raise gdb.GdbError("This frame was built with optimisation, or without -g.")
    return symbols


def body_of(frame: gdb.Frame) -> gdb.Block | None:
    """The frame's innermost block, if it runs a state machine."""
    if frame.function() is None:
        return None
    names = symbols_in(frame.block())
    return (
        frame.block()
        if any(
            is_ours(name) and name.endswith("_frame") and names[name].is_argument for name in names
        )
        else None
    )


def is_lowered(frame: gdb.Frame) -> bool:
    return frame.function() is not None and any(
        is_ours(name) and name.endswith("_caller") for name in symbols_in(frame.block())
    )


def is_shell(frame: gdb.Frame) -> bool:
    """Whether it is the function around a state machine's body."""
    return is_lowered(frame) and any(
        is_ours(name) and name.endswith("_body") for name in symbols_in(frame.block())
    )


def native_frames() -> Iterator[gdb.Frame]:
    frame: gdb.Frame | None = gdb.selected_frame()
    while frame is not None:
        yield frame
        frame = frame.older()


def running_frame(frame: gdb.Frame) -> Frame:
    place = frame.find_sal()
    symbols = symbols_in(frame.block())
    values = [
        (each, frame.read_var(symbol))
        for each, symbol in symbols.items()
        if symbol.is_argument or (symbol.is_variable and symbol.line < place.line)
    ]
    name = re.sub(r"[(\[].*", "", (frame.name() or "").replace("(anonymous namespace)::", ""))
    name = name.replace("operator_call_fermata", "operator()").removesuffix("_fermata")
    if body_of(frame) is not None:
        name = tables_near(function_at(frame.pc()))[0].name
        if "__closure" not in symbols:  # Clang shows captures only as members
            values = captures_in(frame.read_var("this").dereference()) + [
                each for each in values if each[0] != "this"
            ]
    return Frame(
        "lambda" if name == "operator" else name, place.symtab.filename, place.line, values
    )


def running_position() -> Position | None:
    """Where the callers stand that have been suspended; those in front of them are native."""
    for frame in native_frames():
        symbols = symbols_in(frame.block()) if frame.function() else {}
        if "frame_reserved" in symbols:
            found = frame.read_var("frame")["caller"] if "frame_body" in symbols else None
            return Position.of(frame.read_var("caller") if found is None else found)
    return None


def running_frames() -> Iterator[Frame]:
    for frame in native_frames():
        if body_of(frame) is not None or (is_lowered(frame) and not is_shell(frame)):
            yield running_frame(frame)
        elif frame.function() and "frame_reserved" in symbols_in(frame.block()):
            break
    position = running_position()
    if position is not None:
        yield from chain(suspended_frames(position), calling_frames(position.coroutine()))


def get_job(pointer: gdb.Value) -> gdb.Value:
    return pointer.cast(gdb.lookup_type("fermata::detail::JobState").pointer()).dereference()


def as_job(coroutine: gdb.Value) -> gdb.Value | None:
    table = int(coroutine["operations_"].referenced_value().address)
    if not pointer_to("fermata::detail::Coroutine::Operations", table)["is_job"]:
        return None
    return get_job(coroutine.address)


def is_scope(job: gdb.Value) -> bool:
    return int(job["traits_"]) & 1 != 0


def is_parked(coroutine: gdb.Value) -> bool:
    return int(coroutine["handshake_"]["bits_"]["value_"]) & 1 != 0


def waiting_frames(coroutine: gdb.Value) -> Iterator[Frame]:
    return suspended_frames(Position.before(coroutine)) if is_parked(coroutine) else iter(())


def calling_frames(coroutine: gdb.Value) -> Iterator[Frame]:
    """The body of a scope runs on a stack of its own, while its caller waits."""
    job = as_job(coroutine)
    while job is not None and is_scope(job) and int(job["parent_"]) != 0:
        job = get_job(job["parent_"])
        yield from waiting_frames(job)


def show(frames: Iterator[Frame], indent: str = "") -> None:
    for number, frame in enumerate(frames):
        print(f"{indent}#{number} {frame.name} at {frame.file}:{frame.line}")
        for name, value in frame.values:
            if value.type.strip_typedefs().code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF):
                value = value.referenced_value()
            if not is_ours(name) and "fermata::abi::" not in str(value.type):
                print(f"{indent}     {name} = {value.format_string()}")


def coroutine_in(expression: str) -> gdb.Value:
    handle = gdb.parse_and_eval(expression)
    for path in (["coroutine_"], ["handle_", "coroutine_"], ["state_", "object_"]):
        try:
            pointer = handle
            for name in path:
                pointer = pointer[name]
        except gdb.error:
            continue
        if int(pointer) == 0:
            raise gdb.GdbError(f"{expression} is empty.")
        return pointer.dereference()
    raise gdb.GdbError(f"{expression} is not a continuation or a job.")


def running_coroutine() -> gdb.Value:
    for frame in native_frames():
        for name, symbol in (symbols_in(frame.block()) if frame.function() else {}).items():
            if is_ours(name) and name.endswith(("_frame", "_caller")) and symbol.is_argument:
                value = frame.read_var(symbol)
                return Position.of(value["start"] if name.endswith("_frame") else value).coroutine()
    raise gdb.GdbError("No suspend function is running here; name a job.")


def job_name(job: gdb.Value) -> str:
    node = job["environment_"]["elements"]["first_"]["object_"]
    while int(node) != 0:
        box = node["box"]["object_"].dereference()
        if "<fermata::JobName>" in str(box.dynamic_type):
            text = read(box.dynamic_type, int(box.address))["element"]["text"]
            # Clang leaves the members of libstdc++'s string out; the first is the pointer.
            if "__cxx11" in str(text.type.strip_typedefs()):
                return f' "{read(gdb.lookup_type("char").pointer(), int(text.address)).string()}"'
            return f" {text}"
        node = node["next"]["object_"]
    return ""


def job_state(job: gdb.Value) -> str:
    first_completed_phase = gdb.parse_and_eval("'fermata::detail::JobOutcome::has_value'")
    if int(job["phase_"]["value_"]) >= int(first_completed_phase):
        return "completed"
    body_ended = int(job["flags_"]) & int(
        gdb.parse_and_eval("'fermata::detail::JobNode::body_has_ended'")
    )
    state = (
        "waits for its children"
        if body_ended
        else "suspended"
        if is_parked(job)
        else "running or ready"
    )
    return f"cancelling, {state}" if int(job["wait_state_"]["bits_"]["value_"]) & 1 else state


def show_jobs(root: gdb.Value) -> None:
    pending = [(root, "")]
    while pending:
        job, indent = pending.pop()
        print(f"{indent}{'scope' if is_scope(job) else 'job'}{job_name(job)}: {job_state(job)}")
        show(waiting_frames(job), indent + "    ")
        children: list[tuple[gdb.Value, str]] = []
        first = child = job["children_"]["first_"]
        while int(child) != 0 and (not children or child != first):
            children.append((get_job(child), indent + "  "))
            child = child["next_in_list_"]
        pending += reversed(children)


class Backtrace(gdb.Command):
    """Print the suspend functions of a continuation or a job, or else the running ones."""

    def invoke(self, argument: str, from_tty: bool) -> None:
        if not argument:
            running_coroutine()
            return show(running_frames())
        coroutine = coroutine_in(argument)
        if not is_parked(coroutine):
            raise gdb.GdbError(f"{argument} is not suspended.")
        return show(chain(waiting_frames(coroutine), calling_frames(coroutine)))


class Jobs(gdb.Command):
    """Print a job and all below it, or else the whole tree of the running job."""

    def invoke(self, argument: str, from_tty: bool) -> None:
        job = as_job(coroutine_in(argument) if argument else running_coroutine())
        if job is None:
            raise gdb.GdbError("This coroutine is not a job.")
        while not argument and int(job["parent_"]) != 0:
            job = get_job(job["parent_"])
        show_jobs(job)


def is_in_runtime(frame: gdb.Frame) -> bool:
    symtab = frame.find_sal().symtab
    return symtab is not None and re.search(r"/fermata/abi/\w+\.hpp$", symtab.filename) is not None


def is_library(frame: gdb.Frame) -> bool:
    symtab = frame.find_sal().symtab
    return (
        symtab is None
        or "/include/c++/" in symtab.filename
        or gdb.solib_name(frame.pc()) is not None
    )


def way_on(frame: gdb.Frame, moment: str) -> str | None:
    """The command that leads towards a line of the user's, or None if this is one."""
    if is_shell(frame):
        return "step"
    if moment == "before-next" or body_of(frame) is not None or is_lowered(frame):
        return None
    if is_in_runtime(frame):
        return "step"
    caller = frame.older()
    was_called_by_runtime = caller is not None and is_in_runtime(caller)
    return (
        "finish"
        if was_called_by_runtime and (moment == "after-next" or is_library(frame))
        else None
    )


class StepOn(gdb.Command):
    """Go on until the program is on a line of its own. The hooks of step and next use this."""

    def invoke(self, argument: str, from_tty: bool) -> None:
        stops: list[gdb.StopEvent] = []
        note_stop = stops.append
        gdb.events.stop.connect(note_stop)
        try:
            # Any other kind of stop is a breakpoint or a signal, which the user must see.
            while gdb.selected_thread() and all(type(stop) is gdb.StopEvent for stop in stops):
                command = way_on(
                    gdb.newest_frame(),
                    "after-step" if stops and argument == "before-next" else argument,
                )
                if command is None:
                    break
                gdb.execute(f"with suppress-cli-notifications on -- {command}", to_string=True)
        finally:
            gdb.events.stop.disconnect(note_stop)
        if stops and argument != "before-next" and gdb.selected_thread():
            gdb.execute("frame")


gdb.Command("fermata", gdb.COMMAND_STACK, gdb.COMPLETE_NONE, True)
Backtrace("fermata backtrace", gdb.COMMAND_STACK, gdb.COMPLETE_EXPRESSION)
Jobs("fermata jobs", gdb.COMMAND_STACK, gdb.COMPLETE_EXPRESSION)
StepOn("fermata step-on", gdb.COMMAND_OBSCURE)
for hook, moment in (
    ("hook-next", "before-next"),
    ("hookpost-next", "after-next"),
    ("hookpost-step", "after-step"),
):
    gdb.execute(f"define {hook}\nfermata step-on {moment}\nend")
