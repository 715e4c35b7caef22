# An error that GCC postpones is ignored until the template is instantiated.
cat > main.cpp <<'END'
template <class Char> struct Name {
  const unsigned length;
  void assign_length(unsigned value) { length = value; }
};
[[suspend]] unsigned get_length(Name<char>& name) {
#ifdef ASSIGN
  name.assign_length(1);
#endif
  return name.length;
}
END
fermata main.cpp -o lowered.cpp --compiler g++ -- -std=c++17
fermata main.cpp -o lowered.cpp --compiler g++ -- -std=c++17 -DASSIGN
