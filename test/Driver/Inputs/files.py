"""Files as users have them, files given by mistake, files beyond the limits, and writes that fail."""

import os
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np

os.makedirs(sys.argv[1], exist_ok=True)
os.chdir(sys.argv[1])
CLEAN = """func.func @"größe"(%x: tensor<2xf32>) -> tensor<2xf32> {
  %c = arith.constant dense<[1.0, -2.0]> : tensor<2xf32>
  %y = arith.addf %x, %c : tensor<2xf32>
  return %y : tensor<2xf32>
}
"""
Path("clean.mlir").write_text(CLEAN, "utf-8")


def run(*command, **options):
    return subprocess.run(command, capture_output=True, timeout=900, check=False, **options)


def refused(words, *command, **options):
    done = run(*command, **options)
    assert done.returncode == 1 and words in done.stderr.decode(errors="replace"), (command, done)


def ordinary_ir():
    np.save("x.npy", np.array([10, 20], "f4"))
    listed = "dense<[1.0, -2.0]>"
    resources = '{-# dialect_resources: {builtin: {w: "0x040000000000803F000000C0"}} #-}'
    for text in (
        CLEAN.replace("\n", "\r\n"),
        "\ufeff" + CLEAN,
        CLEAN.replace(" ", "\t").rstrip(),
        "// é\r\n" + CLEAN.replace("\n", ' // "{ ü\n'),
        CLEAN.replace("%x", "%größe").replace("%c", "%ξ"),
        CLEAN.replace("größe", r"gr\C3\B6\C3\9Fe"),
        run("tt-opt", "clean.mlir", "--mlir-print-op-generic", "--mlir-print-debuginfo").stdout.decode(),
        CLEAN.replace(listed, 'dense<"0x0000803F000000C0">'),
        CLEAN.replace(listed, "dense<[0x3F800000, 0xC0000000]>"),
        CLEAN.replace(listed, "dense_resource<w>") + resources,
    ):
        Path("naïve copy.mlir").write_bytes(text.encode())
        for device in "interp", "cpu":
            done = run("tt-run", "naïve copy.mlir", f"--device={device}", "--entry=größe", "--arg=@x.npy")
            assert done.stdout == b"dense<[1.100000e+01, 1.800000e+01]> : tensor<2xf32>\n", (text, done)


def large_weights():
    """A large file is mapped, and long constants are written piece by piece. --split-input-file does neither."""
    blobs = [np.random.default_rng(seed).bytes(size).hex().upper() for seed, size in enumerate((1 << 20, 70001))]
    listed = f'dense<"0x{blobs[1]}"> : tensor<70001xi8>'
    text = f"""#same = affine_map<(d0) -> (d0)>
func.func @main() -> (tensor<1048576xi8>, tensor<70001xi8>) attributes {{map = #same}} {{
  %0 = arith.constant dense_resource<w> : tensor<1048576xi8>
  %1 = arith.constant {listed}
  return %0, %1 : tensor<1048576xi8>, tensor<70001xi8>
}}
{{-# dialect_resources: {{builtin: {{w: "0x04000000{blobs[0]}"}}}} #-}}
"""
    Path("weights.mlir").write_text(text)
    wanted = run("tt-opt", "--split-input-file", input=text.encode()).stdout
    assert all(blob.encode() in wanted for blob in blobs)
    assert run("tt-opt", "weights.mlir").stdout == wanted
    assert run("tt-opt", "weights.mlir", "-o", "weights.mlir").returncode == 0
    assert Path("weights.mlir").read_bytes() == wanted


def ordinary_arrays():
    values = np.arange(24).reshape(2, 3, 4)
    arrays = [values.astype("f4"), np.asfortranarray(values.astype(">f8")), values.astype(">i2"), values % 3 == 0]
    arrays += [np.array(7, ">i4"), np.zeros((3, 0), "f2"), np.zeros(0, "i1")]
    for i, array in enumerate(arrays):
        element = "i1" if array.dtype == bool else f"{array.dtype.kind}{8 * array.itemsize}"
        t = f"tensor<{'?x' * array.ndim}{element}>"
        Path("same.mlir").write_text(f"func.func @main(%x: {t}) -> {t} {{ return %x : {t} }}")
        with open("in.npy", "wb") as file:
            np.lib.format.write_array(file, array, version=(1 + i % 3, 0))
        for device in "interp", "cpu":
            done = run("tt-run", "same.mlir", f"--device={device}", "--arg=@in.npy", "--result=0=out.npy")
            assert done.returncode == 0 and np.array_equal(np.load("out.npy"), array), (array, done)


def terse_header():
    header = b'{"shape":(2,),"descr":"f4","fortran_order":False}\n'
    Path("terse.npy").write_bytes(b"\x93NUMPY\1\0" + bytes([len(header), 0]) + header + np.load("x.npy").tobytes())
    assert np.array_equal(np.load("terse.npy"), [10, 20])
    assert b"1.800000e+01" in run("tt-run", "clean.mlir", "--device=interp", "--arg=@terse.npy").stdout


def mistakes():
    np.savez("all.npz", a=np.ones(2, "f4"))
    Path("kernel.py").write_text("# A kernel.\nimport triton\n")
    Path("bytecode.mlirbc").write_bytes(b"ML\xefR\x0dMLIR22\0")
    Path("wide.mlir").write_text(CLEAN, "utf-16")
    Path("kernel.ptx").write_text("//\n// Generated\n//\n\n.version 8.7\n")
    Path("absent").write_text("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 8\n")
    for file, words in {
        "absent": "git lfs pull",
        "all.npz": "zip archive, such as an .npz",
        "x.npy": "--arg=@FILE",
        "kernel.py": 'is Python source; give the IR that Triton makes of it, which is `kernel[grid](...).asm["ttir"]`',
        "bytecode.mlirbc": "is MLIR bytecode; print it as text",
        "wide.mlir": "save it as UTF-8",
        "kernel.ptx": "is PTX",
        "/dev/zero": "is binary data",
        ".": "Is a directory",
    }.items():
        for tool in "tt-opt", "tt-translate", "tt-run":
            refused(words, tool, file)
    refused("numpy.load('all.npz')['a']", "tt-run", "clean.mlir", "--device=interp", "--arg=@all.npz")
    refused("git lfs pull", "tt-run", "clean.mlir", "--device=interp", "--arg=@absent")
    refused("is not a .npy file", "tt-run", "clean.mlir", "--device=interp", "--arg=@/dev/zero")


def limits():
    """Each is refused at once: a reader that took it in would run out of time or memory."""
    with open("huge.mlir", "wb") as file:
        file.write(b" " * 70000)
        file.truncate(65 << 30)
    try:
        refused("the limit is 64 GiB", "tt-opt", "huge.mlir")
        refused("the limit is 64 GiB", "tt-translate", "huge.mlir")
    finally:
        os.remove("huge.mlir")
    for text, words in {
        "module {" * 100000: "256",
        "#a = " + "[" * 100000: "256",
        "!t = " + "!tt.ptr<" * 100000: "256",
        "#m = affine_map<(d0) -> (" + "(" * 100000: "256",
        "!t = tensor<" + "1x" * 100000 + "f32>": "32",
        "tt.func @f() { %c = arith.constant dense<0> : tensor<1099511627776xi32> tt.return }": "1048576",
        "#a0 = [1, 1]\n" + "".join(f"#a{i + 1} = [#a{i}, #a{i}]\n" for i in range(99)): "MiB",
    }.items():
        refused(words, "tt-opt", input=text.encode())
    huge = "func.func @main() -> tensor<99999999999999xf32> { %e = tensor.empty() : !t return %e : !t }"
    refused("out of memory", "tt-run", "--device=interp", input=b"!t = tensor<99999999999999xf32>" + huge.encode())
    with open("claims.npy", "wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": (1 << 50,)})
    refused("is cut off", "tt-run", "clean.mlir", "--device=interp", "--arg=@claims.npy")


def full_memory():
    if "sanitize" in shutil.which("tt-run"):  # AddressSanitizer cannot start under such a limit
        return
    Path("any.mlir").write_text("func.func @main(%x: tensor<?xf32>) { return }")
    command = ["tt-run", "any.mlir", "--device=interp", f"--arg=empty:{1 << 30}"]
    done = run(*command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30)))
    assert done.returncode == -signal.SIGABRT and b"error: out of memory" in done.stderr, done


def fill_disk():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64))


def failed_writes():
    os.makedirs("out", exist_ok=True)
    old = Path("out/old")
    old.write_text("old")
    run_clean = ["tt-run", "clean.mlir", "--device=interp", "--arg=@x.npy"]
    for command in ["tt-opt", "clean.mlir", "-o", old], [*run_clean, "--result=0=out/old"]:
        refused("cannot write out/old: File too large", *command, preexec_fn=fill_disk)
        # Here the signal comes in the middle of the write, and ends the tool.
        done = run(*command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64)))
        assert done.returncode == -signal.SIGXFSZ, done
    for command in ["tt-opt", "clean.mlir"], run_clean:
        with open("/dev/full", "wb") as full:
            done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, check=False)
        assert done.returncode == 1 and b"No space left" in done.stderr, done
        reader, writer = os.pipe()
        os.close(reader)
        assert subprocess.run(command, stdout=writer, check=False).returncode == -signal.SIGPIPE
    with subprocess.Popen(["tt-opt", "-o", old], stdin=subprocess.PIPE) as waiting:
        waiting.terminate()
    assert waiting.returncode == -signal.SIGTERM
    assert os.listdir("out") == ["old"] and old.read_text() == "old"


def redirected_output():
    Path("log").write_bytes(b"earlier\n")
    with open("log", "ab") as log:
        subprocess.run(["tt-opt", "clean.mlir", "-o", "/dev/stdout"], stdout=log, check=True)
    assert Path("log").read_bytes() == b"earlier\n" + run("tt-opt", "clean.mlir").stdout


for check in (
    ordinary_ir,
    large_weights,
    ordinary_arrays,
    terse_header,
    mistakes,
    limits,
    full_memory,
    failed_writes,
    redirected_output,
):
    check()
