"""Kernels are compiled apart and kept one by one. With a GPU these tests run them too."""

from pathlib import Path

import pytest
from many_kernels import KERNELS, SIZES, SOURCE, assert_answers, compiled, edited, load, ran
from support import run, write

import fatwood

pytestmark = pytest.mark.usefixtures("nvcc")

LAXER_ARRAY = """__global__ void laxer(int* out) {
  __shared__ char few[3];
  extern __shared__ int more[];
  few[*out] = 1;
  *out = few[1] + *more;
}"""


@pytest.fixture
def own_store(tmp_path, monkeypatch):
    monkeypatch.setenv("FATWOOD_CACHE_DIR", str(tmp_path / "store"))


def test_an_edit_compiles_only_the_kernels_that_reach_it(name, own_store, reports, monkeypatch):
    monkeypatch.setenv("MAX_JOBS", "4")
    assert_answers(load(name))
    assert len(compiled(reports()[-1])) == KERNELS
    assert sum(step["name"].startswith("cicc") for step in reports()[-1]["units"][1]["steps"]) > 2

    source = edited("return 2 * x;", "return 3 * x;")
    assert load(name, source).answer(100) in (150, -1)
    assert compiled(reports()[-1]) == ["_Z8doublingPi"]
    explanation = run("fatwood", "explain", name).stdout
    assert f"{KERNELS} kernels, {KERNELS - 1} of them reused" in explanation
    assert "s  reused    void sized<" in explanation

    source = edited("launch_sized<6>", "launch_sized<7>", source)
    assert_answers(load(name, source), [6, 7])
    assert compiled(reports()[-1]) == [f"_Z5sizedILi{SIZES + 1}EEvPi"]

    source = edited("if (which == N)", "\n\nif (which == N && out)", source) + "int another_function() { return 1; }"
    assert_answers(load(name, source), [6, 103, 256])
    assert not ran(reports()[-1]) & {"cicc", "ptxas"}
    assert compiled(reports()[-1]) == []

    source = edited("__global__ void doubling", "\n__global__ void doubling", source)
    load(name, source)
    assert compiled(reports()[-1]) == ["_Z8doublingPi"]

    source = edited("own[*out] = N;", "own[*out] = N + 1;", source)
    load(name, source)
    assert len(compiled(reports()[-1])) == SIZES + 1
    assert not ran(reports()[-1]) & {"list", "compile"}

    # The function is now passed one constant, which a whole compile would fold in.
    load(name, edited("if (which == 256) raising<8><<<1, 1>>>(out);", "", source))
    assert "ptxas" in ran(reports()[-1])


@pytest.mark.parametrize(("architectures", "flags"), [(None, []), ("8.0 9.0+PTX", ["-lineinfo", "-Xptxas=-v"])])
def test_the_machine_code_is_nvccs(name, architectures, flags, reports, monkeypatch, capfd):
    monkeypatch.setenv("FATWOOD_VERIFY", "1")
    if architectures:
        monkeypatch.setenv("TORCH_CUDA_ARCH_LIST", architectures)
    assert_answers(load(name, flags=flags, verbose=True))
    unit = reports()[-1]["units"][1]
    assert (unit["verdict"], len(unit["kernels"])) == ("same", KERNELS)
    printed = "".join(capfd.readouterr())
    assert printed.count("bytes gmem") == printed.count("entry function '_Z8doublingPi'") == len(flags)


def test_the_object_is_the_same_with_any_cores_and_any_store(tmp_path, monkeypatch, reports):
    def build(source, store, jobs):
        monkeypatch.setenv("FATWOOD_CACHE_DIR", str(tmp_path / store))
        monkeypatch.setenv("MAX_JOBS", jobs)
        return Path(fatwood.build(write("a.cu", source), "a.o", extra_cuda_cflags="--extended-lambda")).read_bytes()

    build(edited("launch_sized<6>", "launch_sized<4>"), "warm", "1")
    warm = build(SOURCE, "warm", "1")
    assert len(compiled(reports()[-1])) == 2
    assert warm == build(SOURCE, "empty", "16")
    fatwood.build("a.cu", "another.o", extra_cuda_cflags="--extended-lambda")
    assert [symbol for symbol in compiled(reports()[-1]) if "_GLOBAL__N_" not in symbol] == []


@pytest.mark.parametrize(
    ("source", "flags", "reason"),
    [
        ("__global__ void one() {}\nlong run(int) { return 0; }", [], "there is little device code"),
        (SOURCE, ["-G"], "-G describes them all at once"),
        (SOURCE + "__managed__ int both;", [], "there are managed variables"),
        (SOURCE + "__global__ void last(void (**kernel)()) { *kernel = writer; }", [], "takes a kernel's address"),
        (SOURCE + LAXER_ARRAY, [], "their extern __shared__ arrays differ in alignment"),
    ],
    ids=["small", "debugging", "managed", "address", "alignment"],
)
def test_explain_says_why_kernels_stay_together(name, source, flags, reason, modes):
    assert_answers(load(name, source, flags), [1, 102] if len(source) > 100 else [])
    assert modes()[1] == "sliced"
    assert reason in run("fatwood", "explain", name).stdout.partition("its kernels were not split because")[2]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("own[*out] = N;", "own[*out] = M;", r'cuda\.cu\(8\): error: identifier "M" is undefined'),
        ("{ *out = 0; }", "{ *out = M; }", r'cuda\.cu\(9\): error: identifier "M" is undefined'),
        ("own[*out] = N;", "int* out = 0;", '"out" has already been declared'),
    ],
    ids=["in a kernel", "in a template that is not used", "a parameter declared again"],
)
def test_a_mistake_is_found_as_by_nvcc(name, old, new, message):
    with pytest.raises(RuntimeError, match=message):
        load(name, edited(old, new))


def test_each_warning_is_nvccs_and_comes_once(nvcc):
    source = edited("own[*out] = N;", "own[*out] = N; int idle;") + "static int spare() { int local; return 1; }"
    source += "\n#include <vector>\nvoid host() { std::vector<int> numbers(3); float2 pair; }"
    command = [nvcc, "--extended-lambda", "-c", write("a.cu", source)]

    def warnings(*launcher):
        return sorted(line for line in run(*launcher, *command).stderr.splitlines() if ": warning" in line)

    assert len(warnings()) == 4
    assert warnings("fatwood") == warnings()
    write("a.cu", SOURCE + "static int spare() { return 1; }")
    assert '"spare" was declared but never referenced' in run("fatwood", *command, "-Werror=all-warnings").stderr
    write("a.cu", SOURCE)
    assert run("fatwood", *command, "-Werror=all-warnings").returncode == 0


def test_a_warm_store_hides_no_mistake_in_a_small_files_unused_template(name):
    source = "template <class T> __global__ void unused(T* out) { *out = %s; }\nlong run(int) { return 0; }"
    load(name, source % 1)
    with pytest.raises(RuntimeError, match='"M" is undefined'):
        load(name, source % "M")


def test_kernels_are_split_although_the_hosts_text_has_to_be_whole(name, reports, monkeypatch):
    monkeypatch.setenv("FATWOOD_VERIFY", "1")
    source = "template <class T> char spelt() { return __PRETTY_FUNCTION__[20]; }\nchar use() { return spelt<int>(); }"
    assert_answers(load(name, SOURCE + source))
    unit = reports()[-1]["units"][1]
    assert (unit["mode"], unit["verdict"], len(unit["kernels"])) == ("widened", "same", KERNELS)
    assert unit["reason"].startswith("its host code is whole")
