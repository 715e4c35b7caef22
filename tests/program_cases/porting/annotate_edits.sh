# Expected: the diff and --fix make the same edits, which keep everything else of a file.
write_project() {  # DIRECTORY ATTRIBUTE
  mkdir -p "$1/with space"
  printf '\xef\xbb\xbf%sint read_pair();\r\n[[suspend]] int read_byte();\r\n' "$2" >"$1/crlf.hpp"
  ln -s ../crlf.hpp "$1/with space/link.hpp"
  {
    printf '#include "link.hpp"\n\t/* größe */ %sint f() { return read_pair(); } %sint g() { return f(); }\n' "$2" "$2"
    seq -f '// line %g' 9
    printf '#ifdef SECOND\n%sint h() { return g(); }\n#endif\n' "$2"
    printf 'int read_pair() { return read_byte(); }\n%sint main() { return g(); }' "$2"
  } >"$1/with space/größe.cpp"
  chmod 640 "$1/crlf.hpp"
  chmod 755 "$1/with space/größe.cpp"
}
reset_project() { rm -rf project && write_project project ''; }
entry='"directory": "'$PWD'/project/with space", "file": "größe.cpp", "arguments": ["g++", "größe.cpp"'
echo "[{$entry]}, {$entry, \"-DSECOND\"]}]" >compile_commands.json
write_project expected '[[suspend]] '
write_project original ''

reset_project
(cd project && "$FERMATA" annotate -p .. >../edits.diff)
diff -r original project
patch -d project -p1 <edits.diff
diff -r expected project
reset_project
(cd project && git init -q && git apply ../edits.diff && rm -r .git)
diff -r expected project

# The second file exceeds this limit, so the first must stay as it is too.
reset_project
yes '// padding' | head -n 20000 >>'project/with space/größe.cpp'
cp -a project padded
if (ulimit -f 100 && "$FERMATA" annotate -p . --fix 2>errors); then exit 1; fi
grep 'cannot write .*größe.cpp' errors
diff -r padded project

reset_project
"$FERMATA" annotate -p . --fix
diff -r expected project
test -L 'project/with space/link.hpp'
test "$(stat -c %a project/crlf.hpp 'project/with space/größe.cpp' | xargs)" = '640 755'
test -z "$("$FERMATA" annotate -p .)"
"$FERMATA" annotate -p . --fix
diff -r expected project
