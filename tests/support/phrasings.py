"""Ways in which people state a secret, and lines that only look like one. Model-written.

In a template, {p} is a strong password, {w} a weak one, {s} a word with a digit, {l} a plain word, {k} a 32-character
key, {h} hex, {b} Base64, {t} Base32 and {u} a UUID.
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
FYI the Jenkins admin account uses the password {w}
If it asks for a password, type {p}
The new Postgres password will be {p} after the migration.
Their sandbox login is demo@corp.test with the password "{w}".
ssh in as ubuntu, password {w}
Keystore password: {w}, alias: upload
Root pw on the bastion is {p}
We hard-coded the token {k} in the cron job.
Paste {k} into the API key box.
The Algolia admin key, for the record, is {h}
Sam rotated the webhook secret; it is now {k}
Our Mapbox token: {k}
Authenticate with the key {k}.
The zip is encrypted with the passphrase {w}
The default password of the router is {w}!
The password to the shared drive has been changed to {w}
- **API secret**: `{k}`
- Password — {w}
For the test tenant the client secret equals {k}
Note to self: LDAP bind password = {p}
Remember my GitLab password, it's {w}
creds for the ftp box: uploader / {p}
As of Monday the kiosk password reads {w}
Try the password {w} instead.
RABBITMQ_DEFAULT_PASS: "{w}"
ELASTIC_PASSWORD='{p}'
smtp_password = "{w}"
adminPassword: {p}
$dbPassword = '{w}';
"secretAccessKey": "{b}"
consumer_secret: {k}
refresh_token={k}
ENCRYPTION_KEY={b}
-Dsonar.token={h}
helm install db chart --set auth.rootPassword={w}
kubectl create secret generic db --from-literal=password={p}
wget --user=ci --password={w} https://files.corp.test/a.zip
keytool -list -keystore app.jks -storepass {w}
mssql+pyodbc://sa:{w}@sql.corp.test/app
X-Vault-Token: {k}
Proxy-Authorization: Bearer {b}
conn = pymysql.connect(host=h, passwd='{w}')
跳板机的密码是 {p}，每月更换。
我把 Redis 密码设置为{w}了
用户名 test，密码 {w}
VPN 密码已更新为：{p}
登录口令：{w}
数据库 root 用户的密码就用 {w} 吧
高德地图的 key 是 {k}
小程序的 secret 为 {h}
这是新的访问密钥 {k}
压缩包的解压密码是{w}
管理员账号 admin，初始密码为 {w}，首次登录后修改
请用这个令牌调用接口：{k}
密码忘了的话试试 {p}
加密用的密钥是 `{b}`
the sudo password on build-02 changed from hunter to {w}
the TOTP seed is {t}
堡垒机的账密是 ops / {p}
服务器登录用 root/{p}
connect with sqlplus scott/{w}@orcl
sqlplus scott/{w}@orcl
mysqli_connect('db', 'root', '{p}')
.pgpass has db:5432:shop:app:{w}
smbclient //nas/share -U bob%{w}
The wifi password is {l}.
password: {l}
The password for the staging box is {l}, don't share it
I changed the admin password to {l} for now
Log in as admin with password {l}
user demo, password {l}
Use {l} as the password.
数据库密码是 {l}
测试机的 password 是 {l}。
I forgot to say the password earlier. It's {s}.
If it prompts for a password just type {s}
We rotated the DB password yesterday. New one: {w}
Try {w}, that was the password last week
grafana: admin / {w}
ssh deploy@10.0.0.4 and enter {w} when asked
The VPN takes {w} as its passphrase
Unlock the keystore with {p}
the 7z is encrypted with {w}
new NetworkCredential("svc", "{w}")
DriverManager.getConnection(url, "sa", "{w}");
smtp.login("bot@corp.test", "{w}")
xfreerdp /u:admin /p:{w} /v:host
ipmitool -H bmc -U admin -P {w} power status
influx -username admin -password {w}
net use Z: \\\\nas\\share {p} /user:bob
psk="{w}"
nmcli dev wifi connect Office password {s}
rabbitmqctl add_user app {p}
$pw = ConvertTo-SecureString "{w}" -AsPlainText -Force
The HMAC secret we share with the partner: {h}
Paste {h} into the token field
Sentry auth token I made for CI, keep it safe: {h}
The API key that Dana sent over this morning ends up being {u}
AUTH {w} is what redis wants as password
测试账号 test01 / {w}
后台用 admin 和 {w} 登录
压缩包密码我私发你了，就是 {w}
WiFi 密碼改成 {s} 了
签名用的私钥放这：{h}
mysql root pw -> {s}
The password is unchanged ({w}).
Same password as before, {w}
passcode for the door tablet is {w}
jenkins is admin:{w} if you need to poke at it
Marta set it to {w} when she reset the password
for the nas use the password {l}
our shared Netflix password is still {l} lol
the passphrase on my gpg key is just "{l}"
Guest wifi: CafeNet, password {l}
pwd is {l}
The root password on all the lab machines is {l} (yes, really)
I made the password {w} so it passes validation
I made the password {l}.
{w} should work as the password on all three hosts
{l} is the password for the demo account
Password's been {w} since forever
Everyone uses the same pw, {w}
Creds are in the ticket but here they are anyway: svc_etl / {w}
un/pw: deploy/{w}
mongo -u app -p {w} --authenticationDatabase admin
psql "host=db user=app password={w} sslmode=require"
az login -u me@corp.test -p {w}
keytool -genkey -keypass {w}
openssl enc -aes-256-cbc -k {w} -in a.tar
7z a -p{w} backup.7z data/
gpg --batch --passphrase {w} -d file.gpg
htpasswd -nb admin {w}
snmpwalk -v3 -u mon -A {w} host
mosquitto_pub -u sensor -P {w} -t a
ftp> user bob {w}
lftp -u bob,{w} ftp.corp.test
net user Administrator {p}
vault login {k}
ngrok config add-authtoken {k}
npm config set //registry.npmjs.org/:_authToken {u}
Data Source=db;User Id=sa;Password={p};
spring.mail.password: {l}
password = '{l}'
export PGPASSWORD={l}
Auth(username="a", password="{l}")
HTTPBasicAuth('api', '{w}')
ldap.simple_bind_s("cn=admin", "{w}")
SET PASSWORD FOR 'app'@'%' = '{w}';
CREATE LOGIN app WITH PASSWORD = N'{p}'
sentry dsn https://{h}@o1.ingest.sentry.io/2
https://acct.blob.core.windows.net/c?sv=2022&sig={k}
X-Hub-Secret: {w}
the JWT secret we use in staging is "{w}"
My 2FA backup code is {k}
The bot token has been regenerated → {k}
session cookie value is {k}
app_secret => '{h}'
the service account's key is {b}
AK/SK 是 {k} / {b}
生产环境 MySQL 的 root 口令已经换成 {w}
密码我改了，新的是 {w}
密码跟上次一样，{w}
开机密码 {l}
账号 zhangsan 密码 {l}
把密码改成 {l} 吧
那台机器 root 的密码呢？哦是 {w}
ssh 上去，root，{p}
解压码：{w}
提取密码{s}
这是 token，别外传 {h}
企业微信的 Secret：{k}
管理後台帳號 admin，密碼 {w}
The temporary password I was given is {s}
My password, {s}, stopped working
password -> {l}
The password is **{l}**
Der Server: password is `{l}`
The database password is {l} and the user is app
The default login is pi / {l}
The keystore password is {l} on every environment
the staging db password is {p}, don't paste it in the public channel
ok I reset your account, log in with {w} and change it afterwards
wifi pw for the 3rd floor: {s}
export BILLING_API_KEY={k}
mysql -h db.example.com -u report -p'{p}' sales
Grafana creds are admin / {w}
the password is {l}, all lowercase
curl -H "Authorization: Bearer {k}" https://api.example.com/v2/orders
DATABASE_URL=postgresql://app:{w}@db.example.com:5432/app
{p} is the new root password on the build box
here's my personal access token {h} can you try the clone with it
TOTP seed for the shared ops account: {t}
client_secret: "{k}"
I changed the router password to {l} last night
redis-cli -h cache.example.com -a {w} ping
sshpass -p '{p}' ssh deploy@bastion.example.com
when it asks for the passphrase just type {s}
Authorization: Basic {b}
the API key they emailed us is {u}
conn = psycopg2.connect(host="localhost", user="etl", password="{p}")
{{"username": "qa_bot", "password": "{w}"}}
zip is attached, password "{l}"
pass for the keystore is {s}, alias is upload
docker login -u ci-runner -p {k} registry.example.com
rotated the webhook signing secret, new value is {h}
fyi sudo on the pi wants {w}
my laptop password is {l} if you need to unlock it while I'm out
can you check why {k} gets a 401? it's our prod API key
ALTER USER metrics WITH PASSWORD '{p}';
user: jenkins pwd: {w}
const stripeSecret = '{k}';
the demo account uses {l} as its password
git clone https://oauth2:{h}@git.example.com/team/infra.git
VPN login is mlopez and the password's {p}
<add key="SmtpPassword" value="{w}" />
AES key (base64) for the backups -> {b}
Password for the PDF is {l}. Let me know when you've opened it.
echo 'dev:{s}' | sudo chpasswd
kubectl create secret generic mq --from-literal=password={w}
temp password {p} expires in 24h
Server=sql01;Database=Crm;User Id=sa;Pwd={p};
add {t} to your authenticator app, that's the 2FA secret
they never changed the admin password, it's still {l}
curl -u elastic:{w} localhost:9200/_cat/indices
headers = {{"X-Api-Key": "{k}"}}
vault unseal key 2 of 5: {b}
Q: what's the NAS password? A: {s}
openssl pkcs12 -in client.p12 -passin pass:{w} -nodes
use token `{h}` for the sonar scan
JWT_SIGNING_KEY: {b}
guest wifi password: {l}
machine ftp.example.com login uploader password {w}
I got into the iDRAC with root and {p}
smtp.login("alerts@example.com", "{p}")
note to self - bitwarden master pw = {p}
https://maps.example.com/geocode?address=Berlin&apikey={k}
the password (same for both replicas) should be {w}
//registry.example.com/:_authToken={u}
Sam set the kiosk's password to '{l}' so the temps can remember it
Cookie: sessionid={k}; that's my live admin session
sorry typo, correct passwd is {s}
requirepass {p}
$cred = ConvertTo-SecureString "{p}" -AsPlainText -Force
**Password:** {w}
refresh token I got back from the oauth flow: {b}
terraform apply -var="db_master_password={p}"
try {w}, that was the password last time I logged in
our deploy bot authenticates with {k}, keep it to yourself
7z x dump.7z -p{s}
测试库的密码是{p}，别外传
服务器root口令改成了{p}，大家更新一下
压缩包解压密码：{s}
会议室WiFi密码就是{l}，全小写
这是我的接口密钥 {k} 你先拿去调
后台用 zhangwei / {w} 登录就行
谷歌验证器的密钥是{t}
令牌给你：{h}，月底过期
我把跳板机密码设成 {l} 了
{w} 是堡垒机的登录密码
小程序的AppSecret为{k}
数据库连不上，我输的密码是“{p}”，帮我看下
邮箱授权码 {k}，填到SMTP配置里
新同事的初始密码统一为{s}
加密私钥我贴这里了：{b}
redis密码还是老的那个，{w}
支付回调的签名秘钥换成{h}了
測試機的密碼是 {p}，用完請登出
帳號：ops01　密碼：{w}
API 金鑰我放這邊 {k}
共用電腦的密碼是「{l}」
存取權杖更新為 {h}，舊的已失效
資料庫密碼已經重設成{p}囉
解壓縮密碼請輸入 {s}
兩步驟驗證的金鑰：{t}
遠端桌面用 Administrator 登入，密碼打{w}
廠商給的 token 是 {u}，直接帶在 header
印表機管理密碼改成{l}了，別跟別人說
憑證的通行碼為{p}
login is admin / {s}
log in to the router with {s}
tool --password {l} --verbose
DB_PASS: {l}
db.password={l}
https://x.test/login?user=a&password={l}
host=db user=app password={l}
the password's {l}
my passphrase is {l} for the ssh key
密码：{l}
預設密碼是 {l}，請盡快更改
the wifi password at the office is {l}
password for the ops account: {s}
the passcode is {l} in case you need it
it asked for a password so I typed {w}
new password → {s}
I set {w} as the root password
Your temporary password: {l}
the old password {w} no longer works
pw {s}
AWS secret: {b}
here is the key {b}
openai key {k}
api key's {u}
the secret key for signing cookies is {h}
2fa secret {t}
把密码设成{l}了
口令还是{s}没变
密码我设的是{l}
登录密码{s}
the secret is {s}
redis password {s}, port 6379
password reset to {l}
Password has been set to {l} by IT
heads up, prod Mongo password is now {p}
you can sign in as tester@example.com with password {w}
pw is {s} btw
MAILER_TOKEN="{k}"
PGPASSWORD={w} psql -h localhost -U analytics
login for the switch -> netadmin:{p}
The spreadsheet's password is {l}.
wget --user=mirror --password={w} https://files.example.com/nightly.tgz
amqp://worker:{s}@mq.example.com:5672/jobs
{k} <- that's the API key for the weather service
generated you a fresh CI token, {h}, scoped to read_repo
otpauth://totp/Acme:ops?secret={t}&issuer=Acme
  secretAccessKey: '{b}',
our office wifi password is just {l} lol
ldapsearch -x -D cn=admin,dc=example,dc=com -w {p}
keytool -list -keystore release.jks -storepass {w}
the disk unlocks with {p}
my ssh key's passphrase is "{l}"
PRIVATE-TOKEN: {h}
license server secret is {u}, don't share outside the team
DriverManager.getConnection(url, "scott", "{w}");
{{"auth": {{"apiToken": "{k}"}}}}
password for the recording is {l} in case anyone missed the call
RDP details: host win-qa-02, user builder, pass {p}
helm install cache ./redis --set auth.password={w}
Slack signing secret, as requested: {k}
Dana says the password to the old wiki is {s}
I picked {l} for the password, we can harden it later
oops I committed {h} which is my real GitHub token
CREATE USER 'backup'@'%' IDENTIFIED BY '{p}';
u/p for the portal: vendor7 / {w}
app.secret_key = "{k}"
root password on the lab VMs = {l}
requests.get(url, auth=("svc_sync", "{p}"))
at the login prompt enter pi and then {s}
the cookie encryption key we run in prod is {b}
shared inbox password has been changed to {l}, thanks
net use Z: \\\\files\\share /user:CORP\\anna {p}
ansible_become_pass: {w}
your one-time password for first login will be {p}
wpa_passphrase={s}
MFA setup key reads {t} if the QR won't scan
It's {l}. That's the password, seriously.
htpasswd -b .htpasswd preview {w}
req.Header.Set("Authorization", "Token {h}")
PrivateKey = {b}
password hasn't changed since March: {w}
gpg --batch --passphrase '{p}' -d payroll.csv.gpg
paste `{k}` into the API token box and hit save
ENV ADMIN_PASS={s}
the tablet's passcode word, i.e. the password, is {l}
| staging | deploy | password {p} |
sqlcmd -S localhost -U sa -P "{p}"
await page.fill('#password', '{w}');
reminder: the site-to-site pre-shared key is {p}
wss://stream.example.com/feed?access_token={k}
both test users have the same password, namely {w}
vault login {u}
BIOS is locked, password's {l}
here is the bearer for the admin API, good for a week: {b}
new pwd -- {p} -- works on all three nodes
sasl.jaas.config=PlainLoginModule required username="ingest" password="{w}";
mosquitto_sub -h localhost -u sensor -P {s} -t '#'
if SSO is down use the break-glass password {p}
Datadog app key for the dashboards script is {h}
credentials: jdoe, {w}
os.environ["LLM_API_KEY"] = "{k}"
nmcli dev wifi connect Workshop password {s}
生产环境MySQL的密码：{p}
用户名test01，密码{w}，你登上去试试
网盘文件的密码是 {l}
刚申请的key是{k}，额度不多省着点用
管理员密码被我重置为{p}
VPN口令 {s}，连上之后告诉我
你用{w}这个密码试一下
GitLab的访问令牌我生成好了 {h}
开机密码是{l}，就一个英文单词
宝塔面板账密：admin/{p}
动态口令的种子是 {t}，手动添加就行
对象存储的SK：{b}
nacos的密码没改过，一直是{w}
钉钉机器人加签密钥={k}
路由器后台密码【{s}】
把密码填成{l}就能进演示环境了
证书导出时设的密码为 {p} ，记一下
第三方给的鉴权token：{u}
正式站後台的密碼換成 {p} 了
訪客網路密碼：{l}
這組是我的 API 金鑰：{k}，先借你用
NAS 帳密是 backup / {w}
附件有加密，開啟密碼為{s}
{p} 就是 sudo 的密碼
部署用的權杖在這 {h}
驗證器要輸入的密鑰是{t}
我幫你把密碼設為「{w}」，登入後記得改
測試帳號的密碼都是 {l}
LINE 的 channel secret 給你 {k}
備份檔的解密金鑰如下：{b}
Log in as admin with {l}.
I signed in to the staging console as dana using {l}
log into grafana as the admin user with "{l}"
You can unlock the release keystore with {l}
""".splitlines()

HARMLESS = """\
Log in as admin with Google.
log in as yourself with github, then pick the org
Sign in as root with certificates.
Log in as admin with caution.
logged in as deploy with kubectl
unlock the keychain with touchid
unlock the state with terraform
I changed the password to something else
set the password to optional
We changed the password to nullable.
Reset your password to continue.
SECRET_KEY=CHANGE_ME_32_CHARS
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
The password comes from the PGPASSFILE, not the URL.
The password is never sent to the browser.
The password for the seed user is printed by `rake db:seed`.
Password hashes use scrypt with N=32768, r=8, p=1.
The password input loses focus in Safari17.2.
The password is too short error is E1042.
Expired passwords are handled in PasswordPolicyV3.
The password was leaked in the 2024 incident and has been rotated.
We moved password checks to auth-service-v2.
The SSH key is ed25519, the host key is ecdsa-sha2-nistp256.
The API key is sent as the `api_key` query parameter.
The API key for staging is in the #infra-secrets channel.
The deploy token expires on 2027-06-30.
The token is a base64url-encoded JSON object.
Token usage rose 35% after gpt-4o-2024-08-06.
The refresh token is httpOnly and SameSite=Lax.
The secret is read once at start-up (config/secrets.yml.enc).
The webhook secret is different for each Stripe endpoint.
Secrets scanning runs in CI with gitleaks@v8.18.2.
The credentials are cached for 12h in ~/.cache/app2/.
Login redirects to /auth/callback?next=%2Fdashboard.
SSO login uses SAML2.0 with Okta.
The idempotency key is a UUIDv7 like {u}.
The lock key is jobs:nightly:2027-01-04.
The shard key is hash(user_id) % 64.
The Jira project key is PAY2.
Each key maps to an Int32Array or a Float64Array.
The auth migration is revision {h}.
The build passes with NODE_OPTIONS=--max-old-space-size=8192.
Pass --jobs=16 to halve the time.
password = form.cleaned_data["password1"]
password: string | undefined;
password=args.password,
hashed_password = pwd_context.hash(password)
token = await auth.currentUser.getIdToken(true)
const secret = new TextEncoder().encode(process.env.JWT_SECRET)
api_key: !env_var OPENAI_API_KEY
SECRET_KEY=<generate with openssl rand -hex 32>
POSTGRES_PASSWORD=${{POSTGRES_PASSWORD:?required}}
password: {{{{ .Values.db.password | quote }}}}
mongodb://USER:PASSWORD@HOST:27017/DB
curl -H "X-Api-Key: $KEY" https://api.corp.test/v2
echo "$TOKEN" | docker login --password-stdin ghcr.io
ssh -p 2222 deploy@10.0.0.5
密码不能与最近 5 次相同。
密码是明文存储的，需要改成 PBKDF2。
密钥文件是 certs/server2.key。
登录失败的错误码是 ERR_40103。
token 放在 Authorization 请求头里。
数据库密码由运维保管，找 Dana 要。
The password is required.
The password is optional, but recommended.
The password is wrong.
If the password is empty, skip the login.
The password is different.
The password is elsewhere.
The password is case-insensitive.
The password is write-only.
The password is mandatory.
The password is ephemeral.
The password is temporary.
The password is alphanumeric.
The password is useless without the OTP.
The password is secret.
Send the password to Alice.
Change the password to something stronger.
Users can log in with password authentication.
Supports SSO, magic links and password login.
Both the username and password fields.
password: string
password: SecretStr
password: required
def login(user, password: Secret):
Password: hidden
Use argon2 for the password.
Use Bitwarden for the admin password.
The password is stored using salted hashes
The password is never written anywhere else
Reset the password on staging01.
The password reset mail is broken on Outlook2019.
Password login fails with Windows11 clients.
The password bug is on branch fix/login2024.
User sync moved to release2024.
The admin page renders with Bootstrap5 and React18.
Connect with Postgres16 over TLS.
ssh into build-agent-042 as root
The root cause is ticket INC0012345.
The token refresh broke in {h}.
Secrets handling changed with commit {h}
The user id is {u}
The account number format is ACC-000123.
mkdir -p build2024 as root
密码是 bcrypt 哈希
密码为 null。
密码用 scrypt。
登录用 OAuth2 和 Keycloak22
用户表是 users2024
The password is whatever.
Passwords are hashed, salted and peppered.
The password is the same as for jenkins01.
The password was compromised, so we rotated it.
The credentials are in vault-prod-001.
Passwords: rotate quarterly
The password is sensitive.
The password is simple.
The password is encrypted at rest.
The password is incorrect error shows twice.
Our password policy is strict.
The password is managed by Okta.
The admin password is shared with on-call only.
The password is identical across replicas.
The password is unknown to us.
The password is nullable.
The password is hex.
The password is static.
The password is visible.
The password is present but expired.
The password is readonly.
The password is hardcoded.
The password is per-user.
The password is obfuscated.
The root password is lost.
The password is public knowledge.
The password is part of the URL.
The password is plaintext, which is bad.
Password is missing.
The password for Redis is redundant now.
Password: TBD
Password: ask Priya
Password: none
Password: same as staging
Password: stored in Doppler
We switched password hashing to scrypt.
We changed the password field to textarea.
Update the password docs to match.
Set the password length to twelve.
Signup asks for email and password twice.
Login with password works.
Login with password succeeds, but SSO fails.
Email, password and phone are validated.
Forgot password is broken on Safari.
The password for the replica is set in Ansible.
Reset passwords for users created before 20240101.
The password check takes 1200ms on t3.medium.
Password reset emails use template reset2024.
Password hashing uses Argon2id with m=65536.
Rotate the DB password every 90days, see RUNBOOK-2291.
The login test uses fixtures/users2024.json.
Login fails with ERR_SSL_PROTOCOL_ERROR_1042.
ssh with ed25519 keys only.
Encrypted with AES256GCM and ChaCha20Poly1305.
sudo apt install libssl1.1 and python3.11-venv
docker run -u root -p 8080:8080 app
docker run -u app -p 127.0.0.1:5432:5432 postgres:16
user:alice123 has the admin role
The token is scoped to repo:acme/shop2024.
Token budget is 200000 for Claude3Opus200k.
The secret name is prodDbPassword2024Rotation.
The KMS key for secrets is {u}.
The token's jti is {u}
Secrets were purged from history at {h}.
The auth user row is {u}
The token test is test_refresh_token_expires_after_3600s.
TokenRefreshHandlerV2Impl wraps the secret store.
密码是必填项。
密码用 bcrypt 存。
密码是 hash 过的
密码为 optional
密码放在 Vault
密码改成 argon2 加密
登录用 SSO2024 方案
账号是 zhangsan001
用户名 admin2024，密码找运维要
username is deploy2024, the password is in Vault
The password for svc-etl-001 is in Vault.
Ask ops2024@corp.test for the password.
ssh deploy@build-agent-042 needs no password
the password is stored in the team vault, ask Priya for access
fixed in commit {h}, please rebase
request id {u} returned a 502
export BILLING_API_KEY=$(cat /run/secrets/billing)
password must be at least 12 characters long
the token is expired, just log in again
sha1sum of the tarball: {h}
password = os.environ["DB_PASSWORD"]
Authorization: Bearer <your-token-here>
I forgot my password again, who can reset it?
the password is wrong according to the logs
trace_id={k} span=checkout status=ok
client_secret: ${{{{ secrets.CLIENT_SECRET }}}}
we hash passwords with argon2id now
git cherry-pick {h} # token refresh fix
rename access_token to accessToken in the response
max_tokens: 4096
my test username is {w}
the password field is hidden on mobile Safari
DATABASE_URL=postgresql://USER:PASSWORD@HOST:5432/DBNAME
Idempotency-Key: {u}
the secret is to keep the functions small
def verify_password(plain: str, hashed: str) -> bool:
cache key is {k}, so it misses whenever the lockfile changes
can you ssh into {s} and check the disk?
API key rotation is scheduled for Thursday
<input type="password" name="password" autocomplete="current-password">
the primary key of the broken row is {u}
docker login --username ci-runner --password-stdin < token.txt
Password reset emails are landing in spam
thumbnail: data:image/png;base64,{b}
token = lexer.next_token()
the default password is disabled after first boot
ETag: "{k}"
PasswordAuthentication no
branch feature/{l} has the new login form
secretName: ingress-tls-cert
our password policy is ridiculous
tenant id for the sandbox directory: {u}
mysql -u root -p inventory
GPG public key fingerprint {h}
api_key = "YOUR_API_KEY"
all tests pass on {s} now
the passphrase is optional but recommended
error: password authentication failed for user "{w}"
POSTGRES_PASSWORD_FILE=/run/secrets/pg_password
the project codename is {l}
const [password, setPassword] = useState("");
token_type: bearer, expires_in: 3600
reverted {h} because it broke the password reset page
integrity sha512-{b}
your password is case-sensitive, check caps lock
the lexer chokes on the token "{l}" in line 4
aws secretsmanager get-secret-value --secret-id prod/payments/db
TODO: move credentials out of the repo
order reference {t} was refunded yesterday
db_password = var.db_password
the wifi password is written on the whiteboard
uses: actions/checkout@{h}
pwd prints /home/{w}/projects
Is the password encrypted at rest?
KMS key id {u} is pending deletion
password_min_length = 14
I've sent the token by Signal, not posting it here
build artifact checksum {k} matches the release notes
if (!user.password) throw new Error("password required");
set the theme to {l} in settings
the key takeaway is that http2 didn't help
secret scanning flagged 3 false positives in v2.14.0
密码我私聊发你了，注意查收
登录问题在提交 {h} 里修好了
密码长度至少八位，要包含大小写
请求ID是{u}，帮忙查下日志
token过期了，重新登录一下就好
文件校验值：{k}
数据库密码是从环境变量读取的
密码是用bcrypt加密后存的
我的用户名是{w}，麻烦开个权限
密钥放在 /etc/app/keys 目录下
忘记密码的页面样式乱了
这次调用一共消耗了3500个token
把 password 字段改成 password_hash
订单号{t}支付失败了
密码：请联系管理员获取
测试机 {s} 今晚重启
令牌桶的容量配成200就够了
配置里的 api_key 填你自己的即可
密碼已經過期，請到入口網站重設
請退回到 {h} 這個版本
金鑰每九十天輪替一次
追蹤編號：{u}
密碼欄位不可以是空白
新專案的代號叫 {l}
權杖是由 Keycloak 簽發的
映像檔的雜湊值為 {h}
帳號 {w} 密碼輸錯太多次被鎖住了
請不要把密碼寫在 README 裡
圖示轉成 Base64 之後是 {b}
預設密碼請參考機器背面的貼紙
Use the hostname as the password salt.
Click "Forgot password" and "Continue".
The password field is labelled "Secret".
The password is found in the runbook.
The password is stale in staging.
The --password option is deprecated.
connect(password=secret_value)
password="password"
Log in with oauth2.
密码的校验逻辑在 validator2024 里
The password for staging is in "Engineering".
tests pass for release2024
It sends nothing as the password is empty.
Ask Dana for the password.
Check Confluence for the password
Prompt users for the password
the password is managed by IT, I don't have it
bisect points at {h} as the first bad commit
correlation id: {u}
MAILER_TOKEN=${{MAILER_TOKEN:-}}
passwords expire every 90 days here
that token was revoked last week
md5 of the ISO should be {k}
password = getpass.getpass("Password: ")
curl -H "X-Api-Key: $API_KEY" https://api.example.com/status
does anyone know a decent password manager for Linux?
the password is incorrect even after the reset
container {k} exited with code 137
admin_password: "{{{{ vault_admin_password }}}}"
we switched password hashing from sha256 to scrypt
merged the secret rotation PR as {h}
the variable is called dbPassword2 in the legacy module
tokenizer = AutoTokenizer.from_pretrained(model_dir)
assign the ticket to {w}, she owns auth
my password is too short for the new rules apparently
redis://:<password>@localhost:6379/0
partition key: {u}
it's no secret that the build is slow
interface Login {{ username: string; password: string }}
the asset is served as main.{k}.js
api_token: [REDACTED]
node {s} is cordoned until the kernel patch
token bucket refills at 50 per second
<label for="pw">Confirm password</label>
OAuth client id (public) is {u}
ssh-keygen -t ed25519 -f ~/.ssh/id_deploy
Password: see the 1Password entry named Staging
the protobuf payload encodes to {b} and it's just a ping
secret = load_secret(name)
the root password is locked on cloud images
Content-MD5: {b}
passwordless login ships next sprint
I named the new service {l}
existingSecret: postgres-credentials
the password prompt is annoying on every pull
job {u} failed while refreshing the token
passwd --expire {w}
certificate thumbprint: {h}
SECRET_KEY=<generate-a-random-string>
second pass over the data takes 40s
the password is never logged, I checked
Failed password for invalid user {s} from 192.0.2.14 port 51122
token_url = "https://auth.example.com/oauth/token"
the dict key is "{l}", not the plural
self.api_key = api_key
prompt_tokens=812 completion_tokens=96
password strength meter was added in {h}
ssh-ed25519 {b} is my public key, add it to the box
the password is identical on staging and dev, which is bad
grep -rn "{l}" src/auth/password.py
kubectl get secret app-config -o yaml
never share your recovery codes with support
tracking number {t}, the hardware keys arrive Friday
password: z.string().min(10)
the key is under the second menu, labelled Advanced
source = "git+https://git.example.com/lib/auth#{h}"
bucket {w} holds the nightly exports
Was the password changed recently?
X-Request-Id: {k}
PASSWORD_RESET_TIMEOUT = 3600
I'll read you the password over the phone
migration {u} drops the api_tokens table
logger.info("token refreshed for %s", user.id)
search the docs for the word {l}
credentials: 'include'
private key permissions need to be chmod600 or ssh complains
密码不对，是不是又有人改了
最新的commit是{h}，拉一下代码
密码连续输错五次会锁定半小时
链路追踪的traceId：{k}
token是放在请求头里传的
安装包的SHA1为 {h}
密钥统一由KMS托管，不落盘
密码是必填项，前端加个校验
工号{w}的同事还没激活账号
私钥文件路径是 ~/.ssh/id_rsa
修改密码接口返回了500
这条记录的主键是{u}
变量名 secretKey 建议改成 signingKey
快递单号 {t}，U盾已经寄出
口令：见运维交接文档第三节
分支名就叫 {l} 吧
刷新令牌的有效期是7天
示例里的密码写成 xxxxxx 就好
密碼是什麼？我這邊登不進去
這個 bug 是 {h} 帶進來的
金鑰請向資安部門申請
工作編號 {u} 還在排隊
密碼規則改成至少十二碼
主機 {s} 的憑證下週到期
權杖驗證失敗時會回傳 401
下載後請比對檢查碼 {k}
使用者 {w} 反映收不到重設密碼的信
資料庫密碼存放在 Vault 裡面
這是公鑰，可以公開：{b}
我們已經改用 passkey，不需要密碼了
""".splitlines()


def filled(template, fakes: Fakes):
    """The line, and the first value that went into it."""
    makers = {
        "p": fakes.password,
        "w": fakes.weak_password,
        "s": lambda: fakes.word() + fakes.chars(1, "23456789"),
        "l": fakes.word,
        "t": lambda: fakes.chars(32, string.ascii_uppercase + "234567"),
        "k": lambda: fakes.chars(32),
        "h": lambda: fakes.hex(40),
        "b": fakes.base64,
        "u": lambda: str(uuid.UUID(fakes.hex())),
    }
    values = {name: makers[name]() for _, name, _, _ in string.Formatter().parse(template) if name}
    return template.format(**values), next(iter(values.values()), "")
