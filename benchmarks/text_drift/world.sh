# Fill the current folder with data for commands.txt. $WORDS, $N and $T differ from one world to the next.
set -e
mkdir "$D" repo
git init -q -b "$W" repo
sqlite3 db 'create table items(id integer, name text, price real, added text)'
i=0
for word in $WORDS; do
  i=$((i + 1))
  size=$((N * i * i % 977 + 2))
  at=$((T + i * 400000))
  seq "$size" | sed "s/^/$word line /" > "$D/$word.$EXT"
  touch -d "@$at" "$D/$word.$EXT"
  echo "the $word has $size parts" >> "$F"
  echo "int ${word}_count = $size; int get_$word(int x) { int spare_$word; return x * $size; }" >> "$W.c"
  printf 'import %s\ndef test_%s():\n    assert %s\n' "$word" "$word" "$size" >> "$W.py"
  printf 'def test_%s():\n    pass\n' "$word" >> "test_$W.py"
  echo "it('has $word', function () {})" >> spec.js
  printf 'msgid "%s"\nmsgstr "x%s"\n\n' "$word" "$word" >> "$W.po"
  sqlite3 db "insert into items values($size, '$word', $size / 8.0, date($at, 'unixepoch'))"
  cp "$D/$word.$EXT" repo
  export GIT_AUTHOR_DATE="$at +0100" GIT_COMMITTER_DATE="$at +0100"
  git -C repo add .
  git -C repo commit -qm "$(echo "Add the $word to $WORDS" | cut -d' ' -f"1-$((i + 2))")"
  git -C repo branch "$PREFIX$word-work"
  git -C repo tag -a "v$N.$i.0" -m "Release $word"
done
for file in repo/*; do echo more >> "$file"; done
git -C repo remote add "$W" "/srv/$W.git"
sqlite3 -json db 'select * from items' > items.json
sqlite3 -csv -header db 'select * from items' > items.csv
cc -g -c "$W.c" -o "$O"
ar rc lib.a "$O"
tar cf files.tar "$D"
zip -qr files.zip "$D"
for packer in gzip xz zstd bzip2 lz4; do $packer -c < files.tar > "$W.$packer"; done
mv "$W.gzip" "$W.gz"
sed '2s/has/had/' "$F" > other.txt
ssh-keygen -q -t ed25519 -N '' -C "$W@example.com" -f key
openssl req -x509 -newkey ed25519 -nodes -keyout tls.key -out cert.pem -subj "/O=$D/CN=$W.example" -days "$N" 2> /dev/null
printf 'all: %s\n%s:\n\t@echo built $@\n' "$WORDS" "$WORDS" > Makefile
printf 'rule say\n  command = echo $out\n' > build.ninja
for word in $WORDS; do echo "build $word: say" >> build.ninja; done
echo "{\"name\": \"$W\", \"version\": \"$N.1.0\", \"scripts\": {\"$D\": \"echo $W\"}}" > package.json
mkdir -m 700 "$GNUPGHOME"
