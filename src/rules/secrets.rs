//! Rules about revealing secrets. A secret file also has an id of its own kind: see `places::secrets`.

const USE_UNSEEN: &str = "Pass it to the program that needs it without printing it.";

rules! {
    FILE "secret.file" Standard: "reveal the secrets in {}", USE_UNSEEN,
        blocks "cat .env", allows "cat .env.example";
    SEARCH "secret.search" Standard: "print lines of the secret file {}", "Leave that file out of the search.",
        blocks "grep -rn API_KEY .", allows "grep -rn API_KEY . --exclude=.env";
    VARIABLE "secret.variable" Standard: "reveal the value of {}",
        "Test it without printing it, as in `[ -n \"$NAME\" ] && echo set`.",
        blocks "echo $GITHUB_TOKEN", allows "[ -n \"$GITHUB_TOKEN\" ] && echo set";
    ENVIRONMENT "secret.environment" Standard: "print the environment, which holds {}",
        "Print the variables that you need by name, or list the names with `compgen -e`.",
        blocks "set -a; . ./.env; env", allows "set -a; . ./.env; printenv PATH";
    TOKEN "secret.token" Standard: "reveal the credential that `{}` prints",
        "Pass it straight to the program that needs it, as in `TOKEN=$(…) program`.",
        blocks "gh auth token", allows "GH_TOKEN=$(gh auth token) npm run release";
    DENIED "secret.deny-path" Standard: "touch {}, which the user's policy puts off limits", "Work without it.",
        blocks "", allows "";
}
