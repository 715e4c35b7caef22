# Each reason why a file must not skip the tool.
echo 'struct Source { [[suspend]] virtual int read(); };' >source.hpp
echo '#include "source.hpp"' >includes_virtual.cpp
echo '[[suspend]] void wait();' | tee wait.hpp >declares.cpp
printf '#include "wait.hpp"\nvoid call() { wait(); }\n' >calls.cpp
printf '#include <fermata/continuation.hpp>\nfermata::StaticStack<> stack;\n' >stack.cpp
for file in includes_virtual.cpp declares.cpp calls.cpp stack.cpp; do
  fermata --check-plain $file
done
