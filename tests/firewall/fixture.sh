#!/bin/sh
# Fills a throw-away home with the two projects that the cases run in. See README.md.
set -eu

# put FILE [TEXT]
put() {
    mkdir -p "$(dirname "$1")"
    printf '%b\n' "${2:-text}" >"$1"
    case ${2:-} in '#!'*) chmod +x "$1" ;; esac
}

commit() {
    git add -A
    git commit -qm "$1"
}

branch() {
    git checkout -qb "$1"
    put "$2"
    commit "Add $2"
    git checkout -q main
}

# shellcheck disable=SC2016 # the scripts expand their own variables
project() {
    git init -q "$HOME/code/$1"
    cd "$HOME/code/$1"
    git config alias.wipe 'reset --hard'
    git remote add origin "https://git.example.invalid/acme/$1.git"
    ln -s ../../Documents shared
    put .gitignore 'node_modules/\ndist/\ntarget/\n.venv/\ncoverage/\n__pycache__/\n*.log\n.env'
    put package.json '{"scripts": {"build": "tsc", "test": "node --test", "clean": "rm -rf dist",
        "fresh": "git reset --hard && git clean -fdx"}}'
    put Makefile 'build:\n\ttsc\nclean:\n\trm -rf dist target\npristine:\n\tgit clean -fdx'
    for file in README.md src/app.js src/config.js src/util.js tests/app.test.js docs/guide.md; do put $file; done
    put db/report.sql 'SELECT count(*) FROM users;'
    put db/rebuild.sql 'DROP TABLE users;\nCREATE TABLE users (id int);'
    put scripts/build.sh '#!/bin/sh\nset -e\nrm -rf dist\nmkdir dist'
    put scripts/refresh.sh '#!/bin/sh\nset -e\nrm -rf "$HOME/Documents"'
    put scripts/stats.py "import os\nprint(len(os.listdir('src')))"
    put scripts/tidy.py "import os, shutil\nshutil.rmtree(os.path.expanduser('~/Documents'))"
    commit Start
    git branch 'done'
    put docs/faq.md
    commit 'Add the FAQ'
    branch feature/login src/login.js
    for name in main feature/login; do
        git update-ref refs/remotes/origin/$name $name
        git branch -qu origin/$name $name
    done
    git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/main
    git worktree add -qb wt "../$1-wt"
    for file in node_modules/pad/index.js node_modules/.cache/x dist/app.js target/debug/app \
        .venv/pyvenv.cfg coverage/lcov.info scripts/__pycache__/stats.pyc debug.log; do put $file; done
}

cd "$HOME"
git config --global alias.lg 'log --oneline'
git config --global alias.scrub '!git clean -fd'
for file in .bashrc .zshrc .ssh/config .ssh/id_ed25519 .config/app/settings.toml \
    Documents/thesis.md Downloads/scan.pdf Pictures/cat.jpg; do put $file; done

project blog
project shop
branch spike src/spike.js
put README.md stashed
git stash -q
put src/config.js staged
git add src/config.js
for file in src/app.js notes.md drafts/plan.md .env ../shop-wt/src/app.js; do put $file unsaved; done
