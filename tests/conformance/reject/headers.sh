# Files that the output cannot represent.
echo '[[suspend]] int get_value();' >forced.hpp
echo 'int main() {}' >plain.cpp
fermata plain.cpp -o out.cpp -- -include forced.hpp

echo '}' >closing_brace.inc
printf '[[suspend]] void wait();\n[[suspend]] void split() { wait(); wait();\n#include "closing_brace.inc"\n' >split.cpp
fermata split.cpp -o out.cpp

mkdir 'a">b'
touch 'a">b/empty.hpp'
printf '#include "empty.hpp"\n[[suspend]] void wait();\n' >'a">b/main.cpp'
fermata 'a">b/main.cpp' -o out.cpp
