// The credentials that a confined program does not get: where each kind is kept, and the variables that carry it.

export interface Credentials {
  /** From the home folder. `$NAME` stands for a variable, and a path that needs one which is unset is dropped. */
  paths: string[];
  variables: RegExp;
  /** An agent whose variables or settings match this signs in with them, and so keeps them. */
  login?: RegExp;
  /** Where such an agent saves a refreshed token. */
  refreshed?: string[];
}

export const CREDENTIALS: Record<string, Credentials> = {
  ssh: {
    paths: [".ssh", "$SSH_AUTH_SOCK", ".1password", "$XDG_RUNTIME_DIR/keyring", "$XDG_RUNTIME_DIR/gcr"],
    variables: /^SSH_(AUTH_SOCK|AGENT_PID|ASKPASS)$/,
  },
  gpg: {
    paths: [".gnupg", "$GNUPGHOME", "$XDG_RUNTIME_DIR/gnupg", ".password-store"],
    variables: /^(GNUPGHOME|GPG_AGENT_INFO)$/,
  },
  keyring: {
    paths: ["$XDG_DATA_HOME/keyrings", "$XDG_DATA_HOME/kwalletd", "$XDG_RUNTIME_DIR/bus"],
    variables: /^DBUS_SESSION_BUS_ADDRESS$/,
    login: /credentials_store\s*=\s*["'](keyring|auto)|FORCE_ENCRYPTED_FILE_STORAGE/,
  },
  git: {
    paths: [
      ".git-credentials",
      ".git-credential-cache",
      ".netrc",
      "$XDG_CONFIG_HOME/git/credentials",
      "$XDG_CACHE_HOME/git/credential",
    ],
    variables: /^(GIT_ASKPASS|VSCODE_GIT_\w+)$/,
  },
  github: {
    paths: ["$XDG_CONFIG_HOME/gh", "$GH_CONFIG_DIR", "$XDG_CONFIG_HOME/hub"],
    variables: /^(GH|GITHUB)_(\w+_)?(TOKEN|PAT)$/,
    login: /github-(copilot|models)|\bcopilot\b(?![-.])/,
  },
  otherForges: {
    paths: ["$XDG_CONFIG_HOME/glab-cli", "$XDG_CONFIG_HOME/tea"],
    variables: /^(GITLAB|GLAB|GL|CI_JOB|GITEA|FORGEJO|FORGE|BITBUCKET)_(\w+_)?(TOKEN|PASSWORD)$/,
  },
  aws: {
    paths: [".aws", "$AWS_SHARED_CREDENTIALS_FILE", "$AWS_WEB_IDENTITY_TOKEN_FILE"],
    variables: /^AWS_(\w*(ACCESS_KEY|TOKEN|CREDENTIAL|PROFILE)\w*|ROLE_ARN)$/,
    login: /USE_BEDROCK|amazon-bedrock|\bbedrock\//,
    refreshed: [".aws/sso/cache", ".aws/cli/cache"],
  },
  google: {
    paths: ["$XDG_CONFIG_HOME/gcloud", "$CLOUDSDK_CONFIG", "$GOOGLE_APPLICATION_CREDENTIALS"],
    variables: /^(GOOGLE_(APPLICATION_)?CREDENTIALS|CLOUDSDK_AUTH_\w+)$/,
    login: /USE_VERTEX|google-vertex|vertex-ai/,
  },
  azure: {
    paths: [".azure", "$AZURE_CONFIG_DIR"],
    variables: /^(AZURE|ARM)_(CLIENT_(SECRET|CERTIFICATE\w*)|PASSWORD|ACCESS_KEY|STORAGE_(KEY|CONNECTION_STRING))$/,
    login: /USE_FOUNDRY/,
    refreshed: [".azure"],
  },
  kubernetes: { paths: [".kube", "$KUBECONFIG"], variables: /^KUBECONFIG$/ },
  otherClouds: {
    paths: [".oci", ".vault-token", ".terraform.d/credentials.tfrc.json", "$XDG_CONFIG_HOME/doctl"],
    variables: /^((VAULT|DIGITALOCEAN_ACCESS|HCLOUD|CLOUDFLARE_API|FLY_API|VERCEL|NETLIFY_AUTH)_TOKEN|TF_TOKEN_\w+)$/,
  },
};
