#!/bin/bash
# Every way to start the java on PATH finds the bindings, is silent, and keeps the program's arguments.
source "$TOP_SRCDIR/tests/check.sh"

jar=$TOP_BUILDDIR/.libs/mpi.jar
mkdir classes "odd # folder" source modules shims
mpijavac --release 11 -d classes "$SRCDIR/Hello.java"
cp classes/Hello.class "odd # folder"
jar --create --file hello.jar --main-class Hello -C classes .
{ echo "package app;" && cat "$SRCDIR/Hello.java"; } >source/Hello.java
echo "module app { requires mpi; }" >source/module-info.java
mpijavac --release 11 -p "$jar" -d modules/app source/*.java
cp "$SRCDIR/Hello.java" hello.txt

# The program's arguments look like java's options.
works() {
    check_equal "$(mpiexec -n 1 "$@" -cp x -jar @options 2>&1)" "${prefix-}-cp|x|-jar|@options${suffix-}"
}

echo '-cp classes' >options
works -wdir classes java Hello
works java -cp classes Hello
works java -classpath classes Hello
works java --class-path classes Hello
works java --class-path=classes Hello
works java -Djava.class.path=classes Hello
works java -jar hello.jar
works java -jar -Xss2m hello.jar
works java "$SRCDIR/Hello.java"
works java -cp source --source 11 hello.txt
# After a module, some JDKs take a first argument with a dash for their own.
prefix='a|' works java -p modules -m app/app.Hello a
prefix='a|' works java --module-path="modules:$jar" --module=app/app.Hello a

while read -r option value; do
    works java "$option" "$value" -cp classes Hello
done <<'END'
--add-opens java.base/java.lang=ALL-UNNAMED
--add-exports java.base/sun.nio.ch=ALL-UNNAMED
--add-reads java.base=ALL-UNNAMED
--add-modules java.logging
--limit-modules java.base
--patch-module java.logging=source
--upgrade-module-path shims
--module-path modules
-p modules
END

works java @options Hello
echo Hello >classes/main
works -wdir classes java @main
echo '-jar hello.jar' >whole
works java @whole
cat >quoted <<'END'
# -cp wrong
--class-path 'odd # '"fol\
     der" # -jar wrong.jar
"-Dsuffix=\ta\"b"
END
suffix=$'\ta"b' works java @quoted Hello
printf -- '-cp classes:%0200000d' 0 | sed 's/0\{100\}/&:/g' >huge
works java @huge Hello
check_contains "$(mpiexec -n 1 java @missing Hello 2>&1 || true)" "could not open"

# shellcheck disable=SC2016
printf '#!/bin/sh\njava -cp "$CLASSPATH:classes" Hello "$@"\n' >script
printf '#!/bin/sh\nexec "%s" "$@"\n' "$(command -v java)" >shims/java
chmod +x script shims/java
works ./script
works sh script
works -wdir classes nice java Hello
works shims/java -cp classes Hello

# Other programs keep their PATH.
check_equal "$(mpiexec -n 1 printenv PATH)" "$PATH"
