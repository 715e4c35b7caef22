# Mistakes in the arguments.
echo '[[suspend]] int get_value() { return 1; }' >main.cpp
fermata
fermata main.cpp
fermata main.cpp -o
fermata main.cpp other.cpp -o out.cpp
fermata main.cpp -o out.cpp -std=c++17
fermata main.cpp -o out.cpp --format json
fermata main.cpp -o out.cpp --partial
fermata main.cpp -o - --calls main.calls
fermata --check-plain main.cpp -o out.cpp
fermata inspect main.cpp --depfile out.d
fermata inspect main.cpp --format pdf
fermata inspect main.cpp --function get_valve
fermata stacks main.calls -- -DA
fermata @missing.rsp
fermata main.cpp -o out.cpp -- -DFERMATA_MAX_FRAME=1KB
fermata main.cpp -o out.cpp -- -std=c++14
fermata main.cpp -o out.cpp -- -ansi
fermata main.cpp -o out.cpp --compiler 'g++ -std=gnu++11'
test ! -e out.cpp
fermata main.cpp --dump-ir=liveness
