#!/usr/bin/env python3
"""Plants faults in the passes, one at a time, and fails unless tt-fuzz catches each. The sources stay as they are: a
changed copy of one file is compiled, and linked in front of the build's libraries."""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent


class Fault(NamedTuple):
    what: str
    file: str  # below lib/
    right: str
    wrong: str
    target: str
    kind: str


# fmt: off
FAULTS = [
    Fault("cse merges loads across a store", "Transforms/Common/CSE.c",
          "effects & (TT_EFFECT_WRITES | TT_TRAIT_ORDERED)", "effects & TT_TRAIT_ORDERED", "passes", "kernel"),
    Fault("code motion hoists a load out of a loop that stores", "Transforms/Common/LoopInvariantCodeMotion.c",
          "(TT_EFFECT_WRITES | TT_TRAIT_ORDERED)", "TT_TRAIT_ORDERED", "passes", "kernel"),
    Fault("a select becomes the `other` of a load with another mask", "Transforms/Triton/Combine.c",
          "(mask != condition &&", "(mask == NULL &&", "passes", "kernel"),
    Fault("a negative factor moves past a maximum", "Transforms/Triton/ScaleMaxima.c",
          "constant > 0", "constant != 0", "passes", "kernel"),
    Fault("a launch does not check the sign of a scale", "Transforms/Triton/ScaleMaxima.c",
          "TT_CMPI_SGE, bits, least", "TT_CMPI_NE, bits, least", "sm_90a", "attention"),
    Fault("a merged trip reads beyond the loop's end", "Transforms/TritonGPU/Roles/MergeTrips.c",
          "tt_arith_minsi(b, tt_cast_int", "tt_arith_maxsi(b, tt_cast_int", "sm_90a", "matmul"),
    Fault("each thread's total starts from the initial value", "Transforms/TritonGPU/DeferReductions.c",
          "tt_constant_int(b, index->type, axis)", "tt_constant_int(b, index->type, axis & 0)", "sm_80", "rows"),
    Fault("a signed division becomes unsigned", "Transforms/Triton/FoldRanges.c",
          "x.least >= 0 && y.least > 0", "y.least > 0", "passes", "kernel"),
    Fault("an access is wider than its mask's runs", "Analysis/AxisInfo.c",
          "tt_axis_of(info, mask, dim).constancy", "2 * tt_axis_of(info, mask, dim).constancy", "sm_80", "kernel"),
    Fault("a loop's counter is as aligned as its first value", "Analysis/AxisInfo.c",
          "TT_MIN(lower->dims[0].aligned, step->dims[0].aligned)", "lower->dims[0].aligned", "sm_80", "kernel"),
    Fault("TMA takes rows at any stride", "Transforms/Triton/TileDescriptors.c",
          "tt_require_multiple(d->g, stride, aligned_elements(d));", "", "sm_90a", "matmul"),
    Fault("TMA ignores that indices wrap", "Transforms/Triton/TileDescriptors.c",
          "tt_require_at_least(d->g, range.low, assumption->min);", "", "sm_90a", "matmul"),
    Fault("a window's test lets negative indices pass", "Transforms/Triton/PlainLoops.c",
          "TT_MAX(assumption->min, -SAFE)", "-SAFE", "sm_90a", "places"),
    Fault("a window is cut where its wrapped elements are used", "Analysis/WindowAccess.c",
          "|| !tt_is_unused_beyond(s, op, clamp, &l)", "|| !l.dim || !l.bound", "sm_90a", "places"),
    Fault("a load is widened although its indices are negative", "Transforms/Triton/TestSigns.c",
          "TT_CMPI_SGE, ends[0]", "TT_CMPI_NE, ends[1]", "sm_80", "places"),
    Fault("any condition beside a mask is taken to imply it", "Analysis/IndexForms.c",
          "&least) && least >= 0", "&least)", "sm_90a", "branches"),
    Fault("a gathered load's fill becomes zero", "Transforms/TritonGPU/Roles/Gathers.c",
          "&bits) && !bits)", "&bits))", "sm_90a", "attention"),
    Fault("a persistent grid miscounts its last round", "Transforms/TritonGPU/Roles/MakePersistent.c",
          "TT_CMPI_ULT, place, left", "TT_CMPI_ULT, block, left", "sm_90a", "matmul"),
    Fault("a band of programs reaches beyond the grid", "Transforms/TritonGPU/Roles/RegroupPrograms.c",
          "TT_CMPI_ULT, *line", "TT_CMPI_ULE, *line", "sm_90a", "matmul"),
    Fault("a turn that spans trips is not passed after the last", "Transforms/TritonGPU/Roles/Turns.c",
          "pass_after(loop);", "", "sm_90a", "dots"),
    Fault("a pipeline copies zeros in place of `other`", "Transforms/TritonGPU/Pipeline/Plan.c",
          "(!tt_match_bits(other, &bits) || bits)", "!tt_match_bits(other, &bits)", "sm_80", "matmul"),
    Fault("a pipeline loads ahead of the loop's own stores", "Transforms/TritonGPU/Pipeline/Plan.c",
          "tt_map_put(&facts->written, roots.at[i], op);", "", "sm_80", "kernel"),
    Fault("no proxy fence follows a wait for copies", "Transforms/TritonGPU/InsertFences.c",
          "return copies_are_read;", "return copies_are_read && false;", "sm_90a", "matmul"),
    Fault("a scan over registers combines in the wrong order", "Transforms/TritonGPU/Lowering/Scan.c",
          "combine(s, before, next, NULL)", "combine(s, next, before, NULL)", "gfx942", "kernel"),
    Fault("a reduction stops at 32 lanes", "Transforms/TritonGPU/Lowering/Reduce.c",
          "int bit = r->layout.lane.count - 1;", "int bit = 4;", "gfx942", "kernel"),
    Fault("a 64-bit division looks only at its divisor", "Transforms/TritonGPU/NarrowDivisions.c",
          "tt_arith_ori(b, lhs, rhs)", "rhs", "sm_70", "kernel"),
    Fault("fusion forgets to renumber linalg.index", "Transforms/Linalg/Rewriting/FuseElementwise.c",
          "tt_remap_indices(producer.op, producer_loops);", "", "passes", "linalg"),
    Fault("bufferization takes a slice for apart from its whole", "Transforms/Linalg/Bufferize/Places.c",
          "return !a->slice || !b->slice || !are_apart(a->slice, b->slice);\n  return true;",
          "return !a->slice || !b->slice || !are_apart(a->slice, b->slice);\n  return a->depth;", "cpu", "linalg"),
    Fault("a Linalg op's tile is masked one element late", "Transforms/Linalg/ToTriton/Tiles.c",
          "TT_CMPI_SLT, a->index", "TT_CMPI_SLE, a->index", "sm_90a", "linalg"),
    Fault("programs whose test wraps are skipped", "Transforms/TritonGPU/Roles/LivePrograms.c",
          "offset, tt_constant_int(b, type, SAFE_OFFSET)", "offset, tt_constant_int(b, type, -1)", "sm_90a", "groups"),
    Fault("pairs lose their places after a group of odd size", "Transforms/TritonGPU/Roles/LivePrograms.c",
          "tt_arith_addi(&inner, g.count, odd)", "g.count", "sm_90a", "groups"),
    Fault("an offset is narrowed that does not fit", "Transforms/Triton/SpecializeDivisors.c",
          "a.high, INT32_MAX)", "a.high, UINT32_MAX)", "sm_90a", "sizes"),
    Fault("a reciprocal is rounded down", "Transforms/TritonGPU/InvertDivisors.c",
          "tt_arith_select(b, rounds_up, up, down)", "down", "sm_90a", "sizes"),
    Fault("the last band has another height", "Transforms/TritonGPU/InvertDivisors.c",
          "rows, tt_constant_i32(&v->launch, full - 1)", "rows, tt_constant_i32(&v->launch, full)", "sm_90a", "matmul"),
    Fault("a program that is taken over starts from its first trip", "Transforms/TritonGPU/Roles/RelayPrograms.c",
          "cut_bound(r, 0, takes, s[TAKEN_TRIPS]);", "", "sm_90a", "relays"),
]
# fmt: on


def build_with(fault: Fault, build: Path, folder: Path) -> Path:
    source = ROOT / "lib" / fault.file
    text = source.read_text()
    if fault.right not in text:
        sys.exit(f"{source} no longer has: {fault.right}")
    (folder / "faulty.c").write_text(text.replace(fault.right, fault.wrong, 1))
    entry = next(e for e in json.loads((build / "compile_commands.json").read_text()) if e["file"] == str(source))
    compile_ = re.sub(r" -o .*", f" -w -I{source.parent} -c {folder}/faulty.c -o {folder}/faulty.o", entry["command"])
    commands = subprocess.check_output(["ninja", "-t", "commands", "-s", "bin/tt-fuzz"], cwd=build, text=True)
    link = commands.replace("-o bin/tt-fuzz", f"{folder}/faulty.o -o {folder}/tt-fuzz")
    subprocess.run(f"{compile_} && {link}", shell=True, cwd=build, check=True)
    return folder / "tt-fuzz"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("numbers", type=int, nargs="*", help="of the faults, from 1; default all")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--count", type=int, default=10000, help="the most programs for each fault")
    options = parser.parse_args()
    missed = 0
    for number in options.numbers or range(1, len(FAULTS) + 1):
        fault = FAULTS[number - 1]
        flags = [f"--target={fault.target}", f"--kind={fault.kind}", "--failures=1"]
        with tempfile.TemporaryDirectory() as folder:
            command = [str(build_with(fault, options.build, Path(folder))), *flags, f"--count={options.count}"]
            output = subprocess.run(command, capture_output=True, text=True, check=False).stdout
        found = re.match(r"seed (\d+) \(\w+\) (.{,70})", output)
        # The same program must pass without the fault.
        sound = [options.build / "bin/tt-fuzz", *flags, f"--first={found[1] if found else 0}", "--count=1"]
        if found and subprocess.run(sound, capture_output=True, check=False).returncode == 0:
            print(f"{number:2} {fault.what}: program {int(found[1]) + 1} {found[2]}", flush=True)
        else:
            print(f"{number:2} {fault.what}: MISSED. {output.strip()}", flush=True)
            missed += 1
    sys.exit(missed > 0)


if __name__ == "__main__":
    main()
