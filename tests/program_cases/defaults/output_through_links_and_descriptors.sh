# Expected: each output goes where the shell's `>` would put it, and no link or FIFO is replaced.
echo '[[suspend]] int get_value() { return 1; }' >main.cpp
"$FERMATA" main.cpp -o expected.cpp

mkdir generated
ln -s generated/target.cpp link.cpp
ln -s generated/target.d link.d
for _ in dangling existing; do
  "$FERMATA" main.cpp -o link.cpp --depfile link.d
  test -L link.cpp -a -L link.d
  cmp expected.cpp generated/target.cpp
  grep -q '^link.cpp:' generated/target.d
done
if "$FERMATA" missing.cpp -o link.cpp; then exit 1; fi
test -L link.cpp -a ! -e generated/target.cpp

mkfifo output.fifo depfile.fifo
timeout 300 cat output.fifo >received.cpp &
timeout 300 cat depfile.fifo >received.d &
"$FERMATA" main.cpp -o output.fifo --depfile depfile.fifo
wait
cmp expected.cpp received.cpp
grep -q main.cpp received.d
if "$FERMATA" missing.cpp -o output.fifo; then exit 1; fi
test -p output.fifo -a -p depfile.fifo

echo 'first line' >log.txt
"$FERMATA" main.cpp -o /dev/fd/3 3>>log.txt
cat <(echo 'first line') expected.cpp | cmp - log.txt
"$FERMATA" main.cpp -o /dev/fd/1 | cmp - expected.cpp
