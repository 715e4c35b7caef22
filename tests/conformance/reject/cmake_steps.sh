# Damaged or outdated inputs of the steps that fermata_transform runs.
echo 'unknown_key value' >manifest.txt
fermata cmake plan manifest.txt
printf 'build_directory build\nconfiguration Debug\n' >manifest.txt
fermata cmake plan manifest.txt
echo 'input: main.cpp' >lower.yaml
fermata cmake lower lower.yaml

printf 'check_step_paths: [check.yaml]\ngenerated_directories: []\n' >project.yaml
printf 'target: app\nplain_sources: []\nlowered_files: [out.cpp]\ngenerated_files: [parser.h]\n' >check.yaml
echo parser.h >out.cpp.inputs
touch -d yesterday out.cpp
touch parser.h
fermata cmake check-project project.yaml
