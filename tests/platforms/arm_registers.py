"""Checks that on ARM, no innermost loop of multiplications keeps vectors on the stack.

It trains a few networks with ARM's sizes, and has LLVM translate their code again for ARM.
"""

import os
import re
import tempfile

os.environ |= {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "+neon"}
os.environ["RL_SWEEPS_CACHE"] = tempfile.mkdtemp()  # cached code has no source to translate

import llvmlite.binding as llvm

from rl_sweeps.compiled.gathered import gathered_matmul
from rl_sweeps.compiled.matmul import matmul
from rl_sweeps.compiled.sampled import sampled_product
from rl_sweeps.compiled.sparse import product
from rl_sweeps.networks.images.grid import GridFront
from tests.support import trained

TRIPLE = "aarch64-unknown-linux-gnu"
SHORT = "schedule.steps=40", "schedule.warmup=20", "schedule.eval_every=null"
KERNELS = matmul, product, gathered_matmul, sampled_product, GridFront.add_gradient


def assembly(kernel):
    [source] = kernel.dispatcher.inspect_llvm().values()
    module = llvm.parse_assembly(re.sub(r'"target-(cpu|features)"="[^"]*"', "", source))
    machine = llvm.Target.from_triple(TRIPLE).create_target_machine("neoverse-n1", opt=3)
    module.triple, module.data_layout = TRIPLE, str(machine.target_data)
    return machine.emit_assembly(module)


def multiplying_loops(text):
    """The blocks that branch back to their own start."""
    for label, body in re.findall(r"^(\.LBB\w+):(.*?)(?=^\.L)", text, re.M | re.S):
        loop, branch, _ = body.partition(f"{label}\n")
        if branch and "fmla" in loop:
            yield loop


llvm.initialize_all_targets()
llvm.initialize_all_asmprinters()
trained("env=minatar/breakout", *SHORT)
trained("env=carracing", *SHORT)
spills = 0
for kernel in KERNELS:
    loops = list(multiplying_loops(assembly(kernel)))
    on_stack = [len(re.findall(r"\bq\d+, \[(sp|x29)\b", loop)) for loop in loops]
    widest = max(loop.count("fmla") for loop in loops)
    print(f"{kernel.__name__}: {len(loops)} loops, {widest} products wide, {sum(on_stack)} spills")
    spills += sum(on_stack)
assert not spills
