"""Installs the build, moves the installation, and uses it from another folder."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["QRCUDA_BUILD"])
SOURCE = Path(__file__).resolve().parents[3]
COMMANDS = ["solve", "diagnose", "sweep", "emit", "bench solve", "bench comm", "devices", "units"]


class InstallTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.prefix = cls.folder / "moved"
        cls.environment = {**os.environ, "PATH": f"{cls.prefix}/bin:{os.environ['PATH']}"}
        cls.call("cmake", "--install", BUILD, "--prefix", cls.folder / "first")
        (cls.folder / "first").rename(cls.prefix)

    @classmethod
    def call(cls, *words, **variables):
        done = subprocess.run(
            words, cwd=cls.folder, env=cls.environment | variables, capture_output=True, text=True
        )
        if done.returncode != 0:
            raise AssertionError(done.stdout + done.stderr)
        return done.stdout

    def check_column(self, prefix):
        column = prefix / "share/qrcuda/models/column.a4c"
        for linear in ("lu", "qr"):
            flags = ["--model", "mw_column", "--print", "at[13].T", "--linear", linear, "--json"]
            report = json.loads(self.call(prefix / "bin/qrcuda", "solve", column, *flags))
            self.assertAlmostEqual(report["values"]["at[13].T"], 352.012431, 5)

    def test_it_solves_the_column(self):
        self.check_column(self.prefix)

    @unittest.skipUnless(any(BUILD.glob("lib/python3/*/qrcuda/_core.*.so")), "no Python module")
    def test_python_finds_the_plugins(self):
        script = "import qrcuda; print(qrcuda.open('moved/share/qrcuda/models/flash.a4c').solve())"
        packages = str(self.prefix / "lib/python3/dist-packages")
        python = re.search(r"_Python_EXECUTABLE:\w+=(.*)", (BUILD / "CMakeCache.txt").read_text())
        self.assertIn("converged", self.call(python[1], "-Bc", script, PYTHONPATH=packages))

    def test_nothing_points_into_the_tree(self):
        for file in self.prefix.rglob("*"):
            for folder in (SOURCE, BUILD) if file.is_file() else ():
                self.assertFalse(os.fsencode(f"{folder}/") in file.read_bytes(), file)

    def test_a_host_builds_with_pkg_config(self):
        search = {"PKG_CONFIG_PATH": str(self.prefix / "lib/pkgconfig")}
        flags = self.call("pkg-config", "--cflags", "--libs", "qrcuda", **search).split()
        self.call("cc", self.prefix / "share/qrcuda/host.c", *flags, "-lm", "-o", "host")
        self.assertIn("x = 0.639263", self.call("./host"))

    def test_a_host_builds_with_cmake(self):
        (self.folder / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.25)\nproject(host C)\n"
            "find_package(qrcuda 0.1 REQUIRED)\nadd_executable(host moved/share/qrcuda/host.c)\n"
            "target_link_libraries(host PRIVATE qrcuda::qrcuda m)\n"
        )
        self.call("cmake", "-GNinja", "-B", "out", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.call("cmake", "--build", "out")
        self.assertIn("x = 0.639263", self.call("out/host"))

    def test_all_that_must_be_installed_is_built_by_the_demo(self):
        targets = re.search(r"--target (.*)", (SOURCE / "scripts/demo").read_text())[1].split()
        built = self.call("ninja", "-C", BUILD, "-t", "commands", *targets)
        scripts = "".join(file.read_text() for file in BUILD.rglob("cmake_install.cmake"))
        binaries = re.findall(r'TYPE (?:EXECUTABLE|MODULE|SHARED_LIBRARY) FILES "(.*?)"', scripts)
        own = [
            Path(file).relative_to(BUILD) for file in binaries if Path(file).is_relative_to(BUILD)
        ]
        self.assertIn(Path("bin/qrcuda"), own)
        for file in own:
            self.assertTrue(f" {file}" in built, file)

    def test_the_ci_preset_names_a_missing_part(self):
        without = ["-DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON", "-DQRCUDA_CUDA=OFF", "-DQRCUDA_TESTS=OFF"]
        with self.assertRaisesRegex(AssertionError, "QRCUDA_MPI needs MPI"):
            self.call("cmake", "-S", SOURCE, "--preset", "ci", "-B", self.folder / "ci", *without)

    def test_the_man_page_has_every_flag(self):
        page = (self.prefix / "share/man/man1/qrcuda.1").read_text().replace("\\-", "-")
        for command in COMMANDS:
            for flag in re.findall(r"--[a-z-]+", self.call("qrcuda", *command.split(), "--help")):
                self.assertIn(flag, page)

    def test_the_shell_completes(self):
        script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
            _qrcuda qrcuda "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
        completion = self.prefix / "share/bash-completion/completions/qrcuda"
        for line, wanted in {
            "qrcuda sw": "sweep",
            "qrcuda bench sa": "saturation",
            "qrcuda sweep --res": "--resume",
            "qrcuda solve --option tol": "tolerance=",
            "qrcuda solve --solver QR": "QRCUDA",
            "qrcuda solve moved/share/qrcuda/models/fl": "moved/share/qrcuda/models/flash.a4c",
        }.items():
            self.assertEqual(
                self.call("bash", "-c", script, completion, *line.split()), wanted + "\n"
            )

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "not Debian or Ubuntu")
    def test_the_package_solves_the_column_and_needs_neither_gtk_nor_cuda(self):
        self.call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", "package")
        [package] = self.folder.glob("package/*.deb")
        needs = self.call("dpkg-deb", "--field", package, "Depends")
        self.assertIn("libklu", needs)
        self.assertNotRegex(needs, "gtk|cuda|mpi")
        self.call("dpkg-deb", "--extract", package, "root")
        self.check_column(self.folder / "root/usr")
