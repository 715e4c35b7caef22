# Mistakes in --compiler and -p.
echo '[[suspend]] int get_value() { return 1; }' >main.cpp
echo 'exit 3' >failing-compiler
chmod +x failing-compiler
fermata main.cpp -o out.cpp --compiler no-such-compiler
fermata main.cpp -o out.cpp --compiler '/bin/sh failing-compiler'
fermata main.cpp -o out.cpp --compiler true

fermata main.cpp -o out.cpp -p missing
echo '[]' >compile_commands.json
fermata main.cpp -o out.cpp -p .
echo "[{\"directory\": \"$PWD/missing\", \"file\": \"$PWD/main.cpp\", \"command\": \"g++\"}]" \
  >compile_commands.json
fermata main.cpp -o out.cpp -p .
