# No mistake in the paths destroys a file that the tool did not generate.
echo 'int value();' >value.hpp
printf '#include "value.hpp"\n[[suspend]] int get_value() { return value(); }\n' >main.cpp
cp main.cpp main.backup
"$FERMATA" main.cpp -o lowered.cpp
ln -s main.cpp link.cpp
mkdir directory

fermata main.cpp -o ./main.cpp
fermata main.cpp -o out.cpp --depfile link.cpp
fermata main.cpp -o value.hpp
fermata main.cpp -o out.cpp --depfile directory/../out.cpp
fermata lowered.cpp -o main.cpp
fermata missing.cpp -o main.cpp
fermata missing.cpp -o link.cpp
fermata missing.cpp -o out.cpp --calls main.cpp --depfile value.hpp
fermata stacks missing.calls -o main.cpp
fermata inspect missing.cpp -o main.cpp
fermata directory -o out.cpp
fermata main.cpp -o directory
fermata main.cpp -o missing/out.cpp
cmp main.cpp main.backup
cat value.hpp
ls
