// What is known of gcloud's commands. Patterns are matched against a command's path, never against its arguments.

const listOf = (text: string) => text.trim().split(/\s*,\s*|\s*\n\s*/);
const setOf = (text: string) => new Set(text.trim().split(/\s+/));
/** Matches a path that has one of these as whole words. */
const having = (text: string) => new RegExp(`(?:^| )(?:${listOf(text).join('|')})(?: |$)`);
/** Matches a path or a flag that has one of these between dashes or spaces. */
const mentioning = (text: string) => new RegExp(`(?:^|[ _-])(?:${listOf(text).join('|')})(?:[ _-]|$)`);

/** The products whose commands were gone through. Nothing in another passes unasked. */
export const PRODUCTS = setOf(`
  access-approval access-context-manager active-directory ai ai-platform alloydb api-gateway apihub app apphub artifacts
  asset assured backup-dr batch beyondcorp biglake bigtable billing bq builds certificate-manager colab composer compute
  container data-catalog data-fusion database-migration dataflow dataplex dataproc datastore datastream deploy
  deployment-manager developer-connect dns domains edge-cache endpoints error-reporting essential-contacts eventarc
  filestore firebase firestore functions healthcare iam iap identity ids infra-manager kms logging looker lustre
  managed-kafka memcache memorystore metastore monitoring netapp network-connectivity network-management
  network-security network-services notebooks observability org-policies organizations pam parametermanager privateca
  projects pubsub quotas recaptcha recommender redis resource-manager run scc scheduler secrets service-directory
  service-extensions service-health services source source-manager spanner sql storage support tasks trace transcoder
  transfer vmware workbench workflows workstations
`);

/** The last word of a command that only lists or describes. */
export const READING_VERBS = setOf(`
  list describe get-iam-policy get-ancestors get-ancestors-iam-policy test-iam-permissions get-health get-status
  get-server-config get-effective-firewalls get-named-ports get-nat-mapping-info get-host-project get-upgrade-info
  describe-from-family describe-instance describe-effective describe-last search-all-resources search-all-iam-policies
  list-usable list-instances list-rules list-revisions list-effective list-subscriptions list-topics list-errors
  list-referrers list-network-endpoints list-routes list-bgp-routes list-nodes list-disks list-tags list-snapshots
  list-associated-resources list-grantable-roles list-testable-permissions list-vulnerabilities list-cleanup-policies
  list-configs list-upgrades list-spokes
`);

export const READING = having(`
  ^logging read$, logs read$, ^builds log$, operations wait$, ^storage ls$, ^storage du$, ^dataflow jobs show$
  ^projects search$, ^iam policies get$, ^secrets replication get$, ^run jobs executions describe-latest$
`);

/** These read only gcloud's own texts and the card's configuration. */
export const ABOUT_GCLOUD = having(`
  ^help$, ^version$, ^cheat-sheet$, ^topic \\S+$, ^auth list$
  ^config (list|get|get-value)$, ^config configurations (list|describe)$
`);

/** The last word of a change that passes when the card is Unlocked. */
export const CHANGING_VERBS = setOf(`
  create create-auto create-http-task update update-traffic set-traffic patch deploy submit start stop restart resume
  suspend pause resize enable upgrade rollback promote snapshot clone publish add-labels add-tag add-tags add-backend
  update-backend add-instances attach-disk set-machine-type set-instance-template start-update
`);

export const CHANGING = having(`
  ^storage (cp|cat|rsync)$, ^run jobs execute$, ^(scheduler jobs|builds triggers|tasks|transfer jobs) run$
  ^workflows (run|execute)$, ^functions call$, ^dataflow \\S+ run$, ^pubsub subscriptions pull$, ^builds cancel$
`);

/** Their files can say anything, they delete or grant on the way, or they run a program here. */
export const OPEN_ENDED = having(`
  ^deployment-manager, ^infra-manager, ^composer environments (run|list-packages), ddl, transaction, guest-policies
  os-policy-assignments, policy-orchestrators, patch-deployments, ^run domain-mappings, ^storage buckets notifications
  ^compute tpus execution-groups, ^spanner rows
`);

export const DELETING = mentioning(`
  delete, deletes, deletion, remove, rm, mv, destroy, purge, drop, prune, erase, expunge, clear, cleanup, clean-up, abandon
  lifecycle, ttl, ttls, expire, expiration, retention, restore, untag, discard, ^--overwrite$, ^--auto-ack, ^--disable-indexes
`);

export const ABOUT_IAM = mentioning(`
  iam, iap, pam, identity, posture, invoker, acl, acls, roles?, members?, rbac\\w*, bindings?, grants?, permissions?, authorize
  authorized, authorization, authorizations, authz, unauthenticated, public, principals?, service-accounts?, scopes?, users?
  admins?, access, org-polic(y|ies), privateca, trusts?, no-auth, auth, pap, anonymous, security-group
`);

/** What a command with one of these makes, changes or prints may be a credential. Listing them is a different matter. */
export const ABOUT_SECRETS = mentioning(`
  secrets?, tokens?, keys?, keysets?, activationkeys, credentials?, creds?, passwords?, hmac, ^kms, sign, signed, decrypt
  auth-string, auth-info, authorization-code, client-certs, ssl-certs, print-settings, wallet, macsec, parametermanager
`);

/** Even listing or describing these can print a credential, by the fields of their APIs. */
export const HOLDING_SECRETS = having(`
  ^iap oauth-clients, credentials, tokens, auth-tokens, user-creds, activationkeys, user-workloads-secrets, macsec
  ^parametermanager \\S+ versions, ^runtime-config, connection-profiles, ^eventarc channels, ^eventarc channel-connections
  ^builds enterprise-config, ^compute vpn-tunnels describe, ^compute interconnects attachments, type-providers, manifests
  ^compute public-advertised-prefixes, ^netapp (active-directories|volumes), service-connection-\\S+, transports, realms
  ^infra-manager previews, identity-service, ^container clusters describe, ^monitoring (channels|uptime), trusts
  sandbox-environments, extensions
`);

/** By what an agent is told. */
export const REFUSED: readonly (readonly [RegExp, string])[] = [
  [
    having(`^auth(?! (application-default )?print-\\S+( |$)), login, ^init, create-login-config`),
    'Only the user signs in and out, on the card.',
  ],
  [
    having(`^config`),
    "Only the user changes the card's configuration and project. Give --project or --region instead.",
  ],
  [having(`^components, ^meta`), 'Only the user changes or inspects the gcloud installation.'],
  [
    having(`
      ssh, scp, copy-files, config-ssh, ^(sql|alloydb) connect, connect-to-serial-port, start-iap-tunnel, start-tcp-tunnel
      proxy, edit, browse, open-console, tail, tail-serial-port-output, watch, ^interactive, ^feedback, ^survey, ^cloud-shell
    `),
    'It is interactive, or never ends, and there is no terminal for it.',
  ],
  [
    having(
      `^docker, ^emulators, ^code, dev, local, local-run, ^transfer agents, ^terraform, ^resource-config, ^anthos apply`,
    ),
    'It runs other programs on the machine that holds the account.',
  ],
];

export const REFUSED_FLAGS: Readonly<Record<string, string>> = Object.fromEntries(
  Object.entries({
    'switches the account': `--account --configuration --impersonate-service-account --access-token-file
      --credential-file-override --authorization-token-file --authority-selector --universe-domain`,
    'takes arguments from a file or from standard input': '--flags-file --read-paths-from-stdin -I',
    "changes the card's configuration": '--set-as-default --activate',
  }).flatMap(([why, flags]) => [...setOf(flags)].map((flag) => [flag, why])),
);
