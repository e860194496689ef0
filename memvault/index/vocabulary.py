"""Word lists: irregular English forms, and the words that say nothing about what a query is after."""

_IRREGULAR = """
begin:began,begun break:broke,broken bring:brought build:built,rebuilt buy:bought catch:caught child:children
choose:chose,chosen come:came deal:dealt draw:drew,drawn drive:drove,driven eat:ate,eaten fall:fell,fallen feed:fed
feel:felt fight:fought find:found fly:flew,flown forbid:forbade,forbidden forget:forgot,forgotten freeze:froze,frozen
get:got,gotten give:gave,given go:went,gone,goes grow:grew,grown hang:hung hear:heard hide:hid,hidden hold:held
index:indices keep:kept know:knew,known lead:led learn:learnt lose:lost make:made man:men mean:meant meet:met
mouse:mice override:overrode,overridden overwrite:overwrote,overwritten pay:paid person:people rewrite:rewrote,rewritten
ride:rode,ridden run:ran say:said see:saw,seen seek:sought sell:sold send:sent show:shown sing:sang,sung sit:sat
sleep:slept speak:spoke,spoken spend:spent stand:stood steal:stole,stolen stick:stuck swim:swam take:took,taken
teach:taught tell:told think:thought throw:threw,thrown understand:understood wake:woke wear:wore,worn win:won
woman:women write:wrote,written
"""
IRREGULAR_FORMS = {
    form: entry.partition(":")[0] for entry in _IRREGULAR.split() for form in entry.partition(":")[2].split(",")
}
