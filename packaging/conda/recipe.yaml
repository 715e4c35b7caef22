# Packages the archive of scripts/package, whose absolute path is in FERMATA_ARCHIVE:
#
#   FERMATA_ARCHIVE=$(scripts/package dist) rattler-build build --recipe packaging/conda
context:
  archive: ${{ env.get("FERMATA_ARCHIVE") }}
  version: ${{ (archive | split("/") | last | split("-") | list)[1] }}

package:
  name: fermata
  version: ${{ version }}

source:
  path: ${{ archive }}

build:
  script: cp -R bin include lib share "$PREFIX"
  dynamic_linking:
    binary_relocation: false

requirements:
  run:
    - __glibc >=2.17

tests:
  - package_contents:
      bin: [fermata]
      include: [fermata/fermata.hpp]
      files: [lib/cmake/Fermata/FermataConfig.cmake, lib/fermata/clang/include/stddef.h]
  - script: fermata --version

about:
  summary: Kotlin-style suspend functions for C++17
