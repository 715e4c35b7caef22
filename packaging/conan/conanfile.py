"""Packages the archive of scripts/package, whose absolute path is in FERMATA_ARCHIVE.

FERMATA_ARCHIVE=$(scripts/package dist) conan create packaging/conan
"""

import os
from pathlib import Path

from conan import ConanFile
from conan.errors import ConanException, ConanInvalidConfiguration
from conan.tools.files import copy, unzip


def get_archive_path() -> Path:
    path = Path(os.environ.get("FERMATA_ARCHIVE", ""))
    if not path.is_absolute() or not path.is_file():
        raise ConanException(
            "FERMATA_ARCHIVE must be the absolute path that scripts/package prints"
        )
    return path


class FermataRecipe(ConanFile):
    name = "fermata"
    description = "Kotlin-style suspend functions for C++17"
    # The runtime is header-only and the tool runs on the build machine, so one package serves every
    # target and compiler.
    package_type = "header-library"

    def set_version(self) -> None:
        self.version = get_archive_path().name.split("-")[1]

    def export_sources(self) -> None:
        archive = get_archive_path()
        copy(self, archive.name, archive.parent, self.export_sources_folder)

    def validate(self) -> None:
        if (self.settings_build.os, self.settings_build.arch) != ("Linux", "x86_64"):
            raise ConanInvalidConfiguration("the fermata tool runs on Linux x86_64")

    def package(self) -> None:
        archive = Path(self.source_folder) / f"fermata-{self.version}-linux-x86_64.tar.xz"
        unzip(self, str(archive), self.package_folder, strip_root=True)

    def package_info(self) -> None:
        # fermata_transform is in the archive's own CMake package, so Conan must not generate one.
        self.cpp_info.set_property("cmake_find_mode", "none")
        self.cpp_info.set_property("cmake_file_name", "Fermata")
        self.cpp_info.builddirs = ["lib/cmake/Fermata"]
        self.cpp_info.libdirs = []
        self.buildenv_info.prepend_path("PATH", str(Path(self.package_folder) / "bin"))
