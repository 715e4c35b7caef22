# Bad usage and bad inputs of `fermata annotate`. None of them changes a file.
write_database() {
  for source; do
    echo "{\"directory\": \"$PWD/project\", \"file\": \"$source\", \"command\": \"c++ -c $source\"}"
  done | paste -sd, | sed 's/.*/[&]/' >build/compile_commands.json
}
mkdir build project
echo '[[suspend]] int read_byte(); int read_pair() { return read_byte(); }' | tee original >project/good.cpp
echo 'int broken() { return undeclared; }' >project/broken.cpp

fermata annotate
fermata annotate -p build main.cpp
fermata annotate -p build -j 0
fermata annotate -p build -o out.diff
fermata main.cpp -o lowered.cpp --fix
fermata annotate -p build
write_database start.S
fermata annotate -p build
write_database good.cpp broken.cpp missing.cpp ../build/generated.cpp
fermata annotate -p build --fix -j1
cmp original project/good.cpp

# The diff's paths are relative to a directory that contains all the files.
cd build
fermata annotate -p . --exclude ../project/broken.cpp --exclude ../project/missing.cpp --exclude . |
  sed "s|${PWD%/*}'|<parent>'|"
cd ..

# This compiler edits the first source while the second is analyzed.
cat >compiler <<'SH'
#!/bin/sh
if [ -e started ]; then echo '// edited' >>good.cpp; fi
touch started
exec c++ "$@"
SH
chmod +x compiler
touch project/empty.cpp
write_database good.cpp empty.cpp
fermata annotate -p build --fix -j1 --compiler ./compiler
cat project/good.cpp
