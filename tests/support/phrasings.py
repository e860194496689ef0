"""Ways in which people state a secret, and lines that only look like one. Model-written.

In a template, {p} is a strong password, {w} a weak one, {k} a 32-character key, {h} hex, {b} Base64 and {u} a UUID.
"""

import string
import uuid

from tests.support.fake_secrets import Fakes

STATED = """\
DB_PASS={w}
spring.datasource.password={p}
  POSTGRES_PASSWORD: {w}
PGPASSWORD={p} psql -h db -U app
connect(host="db", user="app", password="{p}")
{{"user": "svc", "passwd": "{w}"}}
{{\\"apiKey\\":\\"{k}\\"}}
const apiToken = '{h}';
<password>{p}</password>
**Password:** `{w}`
| password | {p} |
ansible_become_pass: {p}
JWT_SECRET={b}
SECRET_KEY = "{k}"
HEROKU_API_KEY={u}
//registry.corp.test/:_authToken={k}
https://api.corp.test/v1/items?access_token={k}&page=2
jdbc:postgresql://db/app?user=app&password={w}&ssl=true
amqp://worker:{w}@mq.corp.test:5672/
app:{w}@tcp(db:3306)/app
Authorization: Token {h}
PRIVATE-TOKEN: {k}
Cookie: theme=dark; sessionid={h}
curl -u deploy:{w} https://ci.corp.test
sshpass -p '{p}' ssh root@box
echo {w} | sudo -S apt update
echo "{p}" | sudo -k -S systemctl restart app
printf '%s\\n' '{p}' | sudo -u root -S id
sudo -S make install <<< "{w}"
echo -n {h} | docker login -u bot --password-stdin
echo {k} | gh auth login --with-token
echo 'deploy:{w}' | sudo chpasswd
echo {w}|npx wrangler secret put DB
gh secret set DEPLOY --body {w}
gh secret set DEPLOY -R org/app -b "{h}"
az keyvault secret set --vault-name kv --name db --value '{p}'
aws secretsmanager create-secret --name db --secret-string {w}
kubectl create secret generic db --from-literal=db={w}
fly secrets set -a shop SIGNING={w}
dotnet user-secrets set Db:Main {w}
pulumi config set --secret db {w}
htpasswd -bc .htpasswd deploy {w}
ldapsearch -x -D cn=admin -w {w}
unzip -P {w} backup.zip
redis-cli -h cache -a {w} ping
docker login -u bot -p {k} registry.corp.test
deploy --password {w} --verbose
deploy --token={k}
CREATE USER app IDENTIFIED BY '{p}';
ALTER ROLE app WITH PASSWORD '{w}';
requirepass {w}
machine git.corp.test login bot password {k}
The password for the staging database is {w}.
I changed the root password to {p} this morning.
The wifi password's {w}
Our Grafana password was reset to `{w}` yesterday.
Log in as admin with password {w}.
Use {p} as the password.
{w} is the admin password for now
The passphrase for the deploy key is "{w}".
pw: {w}
Staging credentials: admin / {w}
The login is qa@corp.test / {p}
The signing secret is {h}.
Here's the API key: {k}
My token is {k}, don't lose it
The key for the maps service is {k}
use token {h} for the webhook
数据库密码：{w}
root 密码改成了 {p}
服务器的登录密码为{w}。
账号 admin 密码 {w}
默认口令是“{w}”
账号密码是 admin/{w}
测试环境的 token 是 {k}
把 API key 换成 {k} 就好了
访问令牌为 `{h}`
邮箱授权码是{k}
資料庫密碼是{p}
Ocp-Apim-Subscription-Key: {h}
openssl pkcs12 -export -passout pass:{w}
The password should now be {w}
btw the db pass is {w}
The admin password on the NAS: {p}
Password (staging): {p}
password for user deploy: {w}
The password, which Dana rotated on Friday, is {p}.
The Redis password is now `{p}`; the old one no longer works.
Set the SMTP password to "{w}" in the dashboard.
Passwords for the test accounts are {w}
You can log in with admin and {p}.
username: admin, password: {w}
user=root pass={w}
I'm using {k} as my API key.
{k} is the API key for staging.
the api key i generated yesterday is {k}
Datadog API key {h}
DD_APP_KEY={h}
STRIPE_KEY={h}
TWILIO_AUTH_TOKEN={h}
export VAULT_TOKEN=s.{k}
os.environ["API_KEY"] = "{k}"
os.getenv("DB_PASSWORD", "{w}")
headers = {{"Authorization": "Bearer {k}"}}
client = Client(api_key="{h}")
setPassword("{p}")
auth=("admin", "{w}")
ENV MYSQL_ROOT_PASSWORD {w}
define('DB_PASSWORD', '{p}');
<add key="ApiKey" value="{k}" />
x-auth-key: {h}
aws configure set aws_secret_access_key {b}
The secret is {w}.
The shared secret for the VPN is {p}
The sudo password is "{w}" (don't commit it).
Password is: {p}
The password we agreed on was {w}
my password = {w}
Temporary password -> {p}
mongosh --username app --password={p}
ftp://files:{p}@ftp.corp.test/in
Pwd={p};Uid=sa
The webhook secret should be {k}
The token I got from Sam is `{k}`.
The access key secret is {k}
client secret — {k}
Wi-Fi key: {w}
生产库的密码我改成{p}了
密码现在是 {w}，别告诉别人
登录用 admin，密码用 {w}
后台管理员密码（测试环境）：{w}
新密码{p}
密码还是之前的 {w}
密码就是那个 {w}
AppSecret：{h}
用 {w} 作为密码
{w} 是数据库的密码
阿里云的 SK 是 {k}
接口密钥我放这里了：{k}
密钥为"{k}"
Redis 的 auth 是 {w}
""".splitlines()

HARMLESS = """\
id: m7k2q9xw4t
supersedes: [m7k2q9xw4t, mx81kd02zq]
source: {{agent: claude-code, conversation: {u}, turn: {u}}}
cites: [{{path: src/auth/token.py, lines: 10-20, commit: {h}, fingerprint: {h}}}]
memories/fact/rotate-the-password-m7k2q9xw42.md
memories/fact/the-api-key-is-in-vault-mx81kd02zq.md
Update fact: the password is stored in Vault
The password is stored in Vault.
token = get_token()
password = request.form["password"]
password = settings.DB_PASSWORD2
password: str = Field(min_length=8)
api_key = load_api_key_v2
self.password = password1
secret = base64.b64decode(raw)
password=None, token=None
password: process.env.PG_PASSWORD
PASSWORD=changeme
PASSWORD_MIN_LENGTH=12
PASSWORD_FILE=/run/secrets/db_password
password: /run/secrets/pg15
password: "op://dev/db/password"
secret: projects/1234/secrets/db-pass/versions/2
The password is bcrypt-hashed with cost 12.
The password is base64-encoded.
The password is SHA-256 of the PIN.
The password is 12+ characters long.
The password must be 8-64 characters.
The password is in `DB_PASSWORD`.
The password is `required` in the form.
The password was changed on 2026-11-03.
The password for prod is in 1Password.
The password reset flow is tracked in ENG-1234.
Password hashing moved to argon2id in v2.4.1.
We changed the password hash to PBKDF2-SHA256.
Use bcrypt2 as the password hasher.
The token is a JWT signed with RS256.
The token is refreshed by refreshAccessTokenIfNeeded.
The token fix is in commit {h}.
The API key is ANTHROPIC_API_KEY in the environment.
The cache key is {h}.
The partition key is tenant_id#2027-01.
nextPageToken: {k}
public_key: {b}
key: ubuntu-22.04-node20-pnpm9
All 128 tests pass: 100% coverage.
The second pass is O(n2) in the worst case.
mysql -u root -p app_db
echo "$PASSWORD" | sudo -S apt update
echo vm.swappiness=10 | sudo tee -a /etc/sysctl.conf
echo performance1 | sudo -s tee governor
echo release2024 | sum
gh secret set DEPLOY --body "$DEPLOY_KEY"
gh secret set DEPLOY < key.pem
gh pr create --body release2024
kubectl create secret generic db --from-literal=username=deploy01
mysql --port=3306 -P3306
docker login -p "$REGISTRY_PASSWORD"
curl -u user:password https://api.corp.test
postgres://postgres:postgres@localhost:5432/app
http://localhost:8080/@vite/client
git@github.com:org/repo.git
Bearer authentication is required.
A key file starts with -----BEGIN OPENSSH PRIVATE KEY----- on its own line.
Keys are identified by `algorithm`.
Run `pwd` first; PWD=/srv/app2 in CI.
密码使用 bcrypt 加密，长度至少 8 位。
密码是 argon2id 哈希后存储的。
密码错误时返回 AUTH_401。
密钥是 AES-256 的，保存在 KMS。
令牌是 JWT，有效期 15min。
密码：见 1Password
The password manager export is named vault-2026Q4.csv.
The password check is O(1) since commit 9f3c2ab.
The password is only needed on first boot.
The password for the e2e user is generated per run.
Password strength uses zxcvbn4 with a minimum score of 3.
The password is masked as ***** in CI logs.
Never log the password; see SEC-2041.
The passphrase is asked once by ssh-agent.
API keys are prefixed with sk_live_ or sk_test_.
The API key header is X-Api-Key, not Authorization.
The token endpoint is https://login.corp.test/oauth2/v2.0/token.
The token limit for claude-sonnet-4-5-20250929 is 200k.
Token bucket: capacity=100, refill=10/s
The CSRF token is read from meta[name=csrf-token].
The secret lives in arn:aws:secretsmanager:eu-west-1:123456789012:secret:db-AbC123.
The Kubernetes secret is db-credentials-7f9c6d5b4.
Sign in with Google needs the SHA-1 of the upload certificate.
Login latency p99 is 840ms on m6i.2xlarge.
The sort key is createdAt#orderId.
The translation key is checkout.step2.title.
The feature flag key is enable_3ds2_checkout.
Object keys are uploads/{u}/original.png.
The dedupe key is the MD5 of the body, such as {h}.
Auth0Provider must wrap Web3ModalProvider.
Credentials come from the IMDSv2 endpoint.
The second pass uses x264CrfEncoder.
password = kwargs.pop("password", None)
password: Joi.string().required()
if password != password2:
token: Optional[str] = None
token = tokens[i + 1]
secret_key = secrets.token_hex(32)
API_KEY=
API_KEY=xxxxxxxxxxxxxxxx
DB_PASSWORD={{{{ vault_db_password }}}}
password: "%env(DB_PASSWORD)%"
<input type="password" name="password1" autocomplete="new-password">
redis://:$REDIS_PASSWORD@cache:6379/0
Authorization: Bearer ${{accessToken}}
mysql -h db -u app -p"$MYSQL_PWD" shop
密码是用户自己设置的，不会写进日志。
密码输错 5 次锁定 30min。
密钥是通过 KMS 的 GenerateDataKey 生成的。
登录页在 iOS17 上白屏。
缓存的 key 是 user:{{id}}:v2。
令牌用 HS512 签名。
The password prompt hangs under Python3.12 on Windows11.
Passwords are limited to 72 bytes by bcrypt.
The admin password is kept in the team's Bitwarden collection.
The password for staging is different from prod.
The password is whatever `make seed` prints.
Password login is disabled on bastion01.
The password is set by Terraform (random_password.db2).
Password resets expire after 30m.
The API key is scoped to project acme-prod-481516.
The token is stored in localStorage under auth_v2.
Access tokens are ES256 JWTs; refresh tokens are opaque.
The token count went from 12800 to 9600 after PR#4821.
Secrets are mounted at /var/run/secrets/app-v2/.
The secret is rotated by lambda rotate-db-secret-v3.
Auth broke in release 2027.01.04-rc2.
Login fails on iPhone15ProMax and GalaxyS24Ultra.
The foreign key is fk_orders_customer_id_2.
Redis keys look like session:{u}.
The license key check lives in LicenseV2Validator.
Key rotation is covered by test_rotate_kms_key_v2.
The migration key is 20270104_add_users.
Tests pass on {h}.
Use the key pair named deploy-2027-eu1.
The auth image is ghcr.io/acme/auth:1.42.0-alpine3.19.
The OAuth client id is {k}.
The auth request id was {u}.
password = getpass.getpass()
password: ${{{{ secrets.DB_PASSWORD }}}}
token = jwt.encode(payload, key, algorithm="HS256")
apiKey: config.get('stripe.v2.key')
const password = useState('')
password_confirmation: params[:password]
secretKeyRef: {{name: pg15-auth, key: password}}
export API_TOKEN=$(vault read -field=token secret/ci)
DATABASE_URL=postgres://app:<password>@db:5432/app
passwordEncoder = new BCryptPasswordEncoder(12)
ssh-keygen -t ed25519 -f deploy_key2
keyboard shortcut: Ctrl+Shift+F12
密码必须包含大小写字母和数字，至少 12 位。
密码是从 AWS Secrets Manager 读取的。
登录接口在 v2.3.1 之后改用 OAuth2。
密钥轮换由 rotate_keys_v2.py 负责。
token 过期时间是 7200 秒。
密码字段是 password_hash。
The password is case-sensitive.
The password field is `password2` in the signup form.
The password column is varchar(255).
The password is URL-encoded (use %40 for @).
The password is 32-byte random data.
password: ********
password: <redacted>
password: !vault |
password: ENC[AES256_GCM,data:abc]
"password": "Password"
"password": "Mot de passe"
"forgotPassword": "Forgot your password?"
show_password: boolean
password: z.string().min(8)
password = hash_v2
The password for S3 is IAM-managed.
Password rotation: 90d
Password policy: min12chars
The password bug was fixed in a1b2c3d.
Reset password via /api/v2/reset.
Fix password reset (#1234)
Fix login with password #1234
The password step is step3.
The API key is per-tenant.
The API key is 40-character hex.
The token is valid for 3600s.
token: eyJ...
The secret is named prod-db-credentials-v2.
The secret is k8s-managed.
secret: my-app-tls-2026
existingSecret: postgres-auth-v15
The key is to keep functions small.
The key is user:123:profile.
key = "react18ConcurrentRoot"
The S3 key is exports/2027/01/a1b2c3d4e5f6.csv
GPG key: 3AA5C34371567BD2
The signing key is 3AA5C34371567BD2.
kms_key_id: {u}
The token is v2_refresh_token.
tokens: 128000
The login is at https://app.corp.test/login
Credentials: ~/.aws/credentials
credentials: include
auth: oauth2-client-credentials
The password is Base64URL.
The old password was 8chars.
password_hash = "$2b$12$abc"
密码是 6 位数字
密码为 8-16 位
密码用 SHA256 加盐
密码是 BCrypt 加密的
密码为空时返回 400
密码用 Argon2id
密钥用 RSA2048
token 是 base64url 编码的
密码重置链接 24h 内有效
""".splitlines()


def filled(template, fakes: Fakes):
    """The line, and the first value that went into it."""
    makers = {
        "p": fakes.password,
        "w": fakes.weak_password,
        "k": lambda: fakes.chars(32),
        "h": lambda: fakes.hex(40),
        "b": fakes.base64,
        "u": lambda: str(uuid.UUID(fakes.hex())),
    }
    values = {name: makers[name]() for _, name, _, _ in string.Formatter().parse(template) if name}
    return template.format(**values), next(iter(values.values()), "")
