use super::*;

#[test]
fn commands_that_run_tests() {
    for command in [
        "pytest",
        "cd api && UV_CACHE_DIR=.cache uv run --with httpx pytest -q 2>&1 | tail -20",
        "python3.12 -m unittest discover",
        "python manage.py test shop",
        "python tests/test_cart.py",
        r".venv\Scripts\pytest.exe -x",
        "cargo +nightly test --workspace",
        "timeout 600 cargo nextest run",
        "env GOFLAGS=-mod=mod go test -run 'TestA|TestB' ./...",
        "mise exec -- go test ./...",
        "npm test",
        "npm --prefix web run test:unit",
        "pnpm -r --filter shop test",
        "npx --yes vitest@latest run",
        "yarn jest cart",
        "node --test",
        "bun test src/cart.test.ts",
        "make -j4 test",
        "just test-unit",
        "./gradlew :app:integrationTest",
        "./mvnw -q test",
        "bundle exec rspec",
        "php vendor/bin/phpunit",
        "dotnet test --no-build",
        "bash scripts/run-tests.sh",
        "bash -lc 'cd api && pytest'",
        "docker compose run --rm web pytest",
        "for n in 1 2; do go test ./...; done",
        "(cd web; npm test) > out.log 2>&1; tail out.log",
        "cat > a.py <<'EOF'\nit's\nEOF\npytest a.py",
        "cargo \\\n  test",
    ] {
        assert!(is_test_command(command), "{command}");
    }
}

#[test]
fn commands_that_only_speak_of_tests() {
    for command in [
        "",
        "cat pytest.log",
        "tail -50 test-output.txt | grep passed",
        "git log --grep pytest",
        "git commit -m 'Fix the cart; cargo test passes'",
        "git commit -m \"$(cat <<'EOF'\nFix the cart\n\ncargo test passes\nEOF\n)\"",
        "cat > run.sh << EOF\npytest\nEOF",
        "echo \"say \\\"done\\\"; pytest\"",
        "# pytest\nls",
        "rg 'go test' Makefile",
        "gh run view 7 --log",
        "docker logs jest",
        "uv pip install pytest",
        "npm i -D jest",
        "uv run ruff check tests/test_cart.py",
        "npm run lint:tests",
        "cargo run -- test",
        "cargo test --no-run",
        "go test -c ./cart",
        "pytest --collect-only",
        "./gradlew build -x test",
        "if test -f a; then ls; fi",
        "echo 'never closed; pytest",
    ] {
        assert!(!is_test_command(command), "{command}");
    }
}
