"""Phrasings that a model wrote after the rules were frozen, in the notation of `tests/support/phrasings.py`.

A rule changed to suit one of these spoils the measure: move the line to the tests, and write a new one here.
"""

STATED = """\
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
""".splitlines()

HARMLESS = """\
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
""".splitlines()
