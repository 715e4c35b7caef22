# Functions beyond the documented limits.
{
  echo '[[suspend]] void wait(); [[suspend]] void nested(bool flag) {'
  for _ in $(seq 1001); do echo 'while (flag)'; done
  echo 'wait(); }'
} >nested.cpp
fermata nested.cpp -o out.cpp

{
  echo '[[suspend]] void wait(); [[suspend]] void long_function() {'
  seq 32769 | sed 's/.*/wait();/'
  echo '}'
} >long.cpp
fermata long.cpp -o out.cpp
